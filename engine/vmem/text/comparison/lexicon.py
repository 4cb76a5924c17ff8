"""The English and Chinese words that give a claim its shape. English ones also match when inflected."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _groups(text: str) -> tuple[tuple[tuple[str, ...], ...], ...]:
    """A line is a group of alternatives, parted by `|`. The words of one alternative are synonyms."""
    lines = text.strip().splitlines()
    return tuple(tuple(tuple(choice.split()) for choice in line.split("|")) for line in lines)


NEGATIONS = _words(
    """
    not no never none nor neither cannot nobody nothing avoid forbid forbidden prohibit ban disallow
    deprecate discourage disable off skip exclude optional unnecessary unsupported unsafe stop
    不 没 没有 别 勿 未 无需 无须 无法 不要 不用 不能 不可 不得 不准 不许 不再 禁止 严禁 禁用 避免 关闭 关掉
    停用 弃用 废弃 跳过 可选 取消
    """
)
CONTRASTS = _words("instead rather without 而不是 而非")
"""They deny what follows and leave what came before."""
CONDITIONS = _words("unless until except 除非 除了")
"""A denial beside one of these is a requirement in other words."""
CLAUSE_BREAKS = _words("but because since so although though whereas otherwise 但 但是 因为 所以 否则 以免")
CHANGES = _words(
    """
    now switch move migrate change replace rename raise lower increase reduce bump upgrade
    现在 改为 改成 改用 改到 换成 换为 换用 迁移到 迁到 切换到 调整为 调整到 升级到 提高到 降到
    """
)
LINKS = _words(
    """
    is are was were be been has have had must should shall may can will do does did
    use need require allow permit enable prefer like want
    是 为 使用 采用 用 要 需要 必须 应该 应 可以 能 会 允许 开启 启用 打开 设为 设置为 设成 喜欢 偏好 由
    """
)
"""Verbs that end the subject and say little themselves."""
OPEN_LINKS = _words("use has have had need like want support include 使用 采用 用 需要 喜欢 支持 包含")
"""One subject can do these to many things: a service that uses Redis may use Kafka too."""
VERBS = _words(
    """
    run listen expire last live go goes take keep kept store save write written send sent return start
    own target hold support include contain retry wait set put deploy serve happen add create get make
    放在 存在 存放 存储 保存 保留 部署在 运行在 监听 返回 负责 支持 包含 写在 位于
    """
)
CIRCUMSTANCES = _words("for in on of when if during inside within per")
PREPOSITIONS = _words("with to as via by at from through under into over than")
FILLERS = _words(
    """
    always every still already currently directly really fine ok okay enough please project repo
    repository codebase team longer anymore ever
    一律 统一 已经 已 总是 始终 直接 所有 全部 一个 一些 一下 一起 一定 一样 一般 一直 进行 项目 我们 里 中 时 以
    """
)
CHINESE_WORDS = _words(
    """
    用户 用例 用途 用于 费用 调用 应用 引用 作用 复用 通用 响应 对应 会话 会议 功能 性能 可能 行为 作为 因为
    重要 主要 摘要 要求 级别 类别 区别 识别 分别 别名 特别 不同 未来 路由 时间 超时 时区 中间 唯一 同一 优先
    """
)
"""Words that merely contain one of the characters above."""

EARLIER = _words("before then 再 然后 之后 以后 后")
"""What stands before one of these happens first."""
LATER = _words("after")

SETTINGS = _groups(
    """
    production prod 生产 线上 正式环境 | staging 预发 预发布 | development dev 开发环境 | qa 测试环境 | local locally 本地 | ci | sandbox 沙箱
    linux ubuntu debian | macos mac | windows | ios | android 安卓
    frontend 前端 | backend 后端 | mobile 移动端 | desktop 桌面端
    minimum min least 最小 最少 至少 下限 | maximum max most 最大 最多 至多 上限
    unit 单元 | integration 集成 | e2e 端到端
    read 读 | write 写 | connect 连接
    """  # noqa: E501
)
"""Claims made for different ones of a group are about different things."""

RIVALS = _groups(
    """
    short brief concise terse 简短 简洁 | long detailed verbose 详细
    sync synchronous synchronously 同步 | async asynchronous asynchronously 异步
    public 公开 | private 私有
    automatic automatically 自动 | manual manually hand 手动 手工
    ascending 升序 | descending 降序
    uppercase 大写 | lowercase 小写
    singular 单数 | plural 复数
    single 单引号 | double 双引号
    light 浅色 | dark 深色
    soft 软删除 逻辑删除 | hard 硬删除 物理删除
    absolute 绝对 | relative 相对
    parallel concurrently 并行 | serial serially sequentially 串行
    mutable | immutable
    true | false
    accept 接受 | reject 拒绝
    tab 制表符 | space 空格
    english 英文 英语 | chinese 中文 | japanese 日文 | german | french | spanish
    monday 周一 星期一 | tuesday 周二 星期二 | wednesday 周三 星期三 | thursday 周四 星期四 | friday 周五 星期五 | saturday 周六 | sunday 周日
    hourly 每小时 | daily nightly 每天 每日 | weekly 每周 | monthly 每月
    npm | pnpm | yarn | bun
    pip | uv | poetry | pipenv | conda
    postgres postgresql | mysql | sqlite | mongodb mongo | mariadb
    jest | vitest | mocha
    pytest | unittest
    rebase 变基 | squash
    camelcase 驼峰 | snake_case 下划线 | kebab-case | pascalcase
    """  # noqa: E501
)
"""Opposites, and choices of which one thing takes only one."""

VERSIONED = _words(
    """
    port version level limit timeout size length width ttl count default status code threshold about
    python node java go ruby php rust react vue django postgres postgresql mysql redis jdk
    """
)
"""A bare number after one of these is a value. After another noun it is a name, as in `note 17`."""
LABELS = _words("issue pr ticket step note item task case bug row phase sprint chapter section rfc adr 第")
