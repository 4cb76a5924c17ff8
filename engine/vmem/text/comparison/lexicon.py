"""The English and Chinese words that give a claim its shape. English ones also match when inflected."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _choices(text: str) -> tuple[tuple[str, ...], ...]:
    """Alternatives, parted by `|`. The words of one alternative are synonyms."""
    return tuple(tuple(choice.split()) for choice in text.split("|"))


REWRITES = (
    (r"\b(?:ca|wo)n't|n't\b|\bout of\b", " not"),
    (r"'(?:s|re|ve|ll|d|m)\b", ""),
    (r"\b(?:not|never) forget\b|(?:别|不要)忘[了记]?|一个(?!人|小时|月|星期)", ""),
    (r"\b(?:not? (?:be )?(?:more|longer|larger|bigger) than|not exceed|up to)\b", "max"),
    (r"不[能得可要]?超过", "最多"),
    (r"\b(?:once an?|once per|every) (second|minute|hour|day|week|month)\b", r"1 \1"),
    (r"\b(?:once a|every) night\b|\b(?:daily|nightly)(?=[.,;]| at |$)", "1 day"),
    (r"\b(hour|week|month)ly(?=[.,;]| at | on |$)", r"1 \1"),
    (r"\bhalf a day\b", "12 hours"),
    (r"\bhalf an hour\b", "30 minutes"),
    (r"\bquarter of an hour\b", "15 minutes"),
    (r"\btwice\b", "2 times"),
    (r"\b(?:log|sign)[- ]in\b", "login"),
    (r"\b(front|back)[- ]end\b", r"\1end"),
    (r"每(?=周[一二三四五六日](?!次))", ""),
)
"""Set phrases, and the plainer words that they are read as."""

NEGATIONS = _words(
    """
    not no never none nor neither cannot nobody nothing avoid forbid forbidden prohibit ban disallow
    deprecate discourage disable off skip exclude optional unnecessary unsupported unsafe stop
    deny dangerous invalid hide hidden frozen
    不 没 没有 别 勿 未 无需 无须 无法 不要 不用 不能 不可 不得 不准 不许 不再 禁止 严禁 禁用 避免
    关闭 关掉 停用 弃用 废弃 跳过 可选 隐藏
    """
)
DENYING_FORMS = _words("blocked refused unchanged")
"""These match only as written: a `block` denies nothing."""
CONTRASTS = _words("instead rather without 而不是 而非 取代 替代 代替")
"""They deny what follows and leave what came before."""
CONDITIONS = _words("unless until except 除非 除了")
"""A denial beside one of these is a requirement in other words."""
CLAUSE_BREAKS = _words("but because since so although though whereas otherwise 但 但是 因为 所以 否则 以免")
CHANGES = _words(
    """
    now switched moved migrated changed replaced replaces renamed raised lowered increased reduced bumped
    dropped upgraded 现在 改为 改成 改用 改到 换成 换为 换用 换到 迁移到 迁到 移到 挪到 搬到 切换到 切到
    调整为 调整到 调到 调成 升级到 升到 提高到 降到 延长到 缩短到
    """
)
"""These match only as written: `changes` and `switch` are mostly nouns."""
LINKS = _words(
    """
    is are was were be been has have had must should shall may can will do does did get
    use need require allow permit enable prefer like want
    是 为 使用 采用 用 要 需要 必须 应该 应 可以 能 会 允许 开启 启用 打开 设为 设置为 设成 定在 定为
    喜欢 偏好 由 最大 最多 最少 至少 上限
    """
)
"""Verbs that end the subject and say little themselves."""
VERBS = _words(
    """
    run listen expire last live go goes take keep store write send return start own target hold support
    include contain retry wait set put deploy serve happen add create make depend call come stay
    放在 存在 存放 存储 保存 保留 部署在 运行在 监听 返回 负责 支持 包含 写在 位于 依赖 调用
    """
)
ADDITIVE = _words(
    """
    has have can may need like want support include contain depend call add
    可以 能 需要 喜欢 支持 包含 依赖 调用
    """
)
"""One subject does these to many things, so another object is no contradiction."""
USING = _words("use 使用 采用 用")
ACTORS = _words(
    """
    service server app application api module worker job system backend frontend client gateway user
    服务 应用 接口 模块 系统 前端 后端 客户端 网关 用户
    """
)
"""These use many things, and are many things, whereas a role such as `package manager` is filled once."""
EVENTS = _words(
    """
    added fixed failed passed shipped released deployed merged created removed deleted updated edited
    ran took wrote found saw 修复了 新增了 添加了 修改了 删除了 更新了 发布了 失败了
    """
)
CIRCUMSTANCES = _words("for in on of when if during inside within per")
PREPOSITIONS = _words("with to as via by at from through under into over than")
FILLERS = _words(
    """
    always every still already currently directly really definitely fine ok okay enough please project repo
    repository codebase team longer anymore ever even
    一律 统一 已经 已 总是 始终 直接 所有 全部 一些 一下 一起 一定 一样 一般 一直 进行 项目 我们 里 中 时 以
    仍然 依然 还是 目前 其实 每个 一次性
    """
)
CHINESE_WORDS = _words(
    """
    用户 用例 用途 用于 费用 应用 引用 作用 复用 通用 响应 对应 会话 会议 功能 性能 可能 行为 作为
    重要 主要 摘要 要求 级别 类别 区别 识别 分别 别名 特别 不同 未来 路由 时间 超时 时区 中间 唯一 同一 优先
    后端 后台 后缀 最后
    """
)
"""Words that merely contain one of the characters listed here."""

EARLIER = _words("before then 再 然后 之后 以后 后")
"""What stands before one of these happens first."""
LATER = _words("after")

SYNONYMS = _choices(
    """
    store keep kept save live put | write written | send sent go goes | build built | see visible
    | limit max maximum cap | database db | config configuration | directory folder dir
    | production prod | development dev | documentation docs | 存放 放在 存在 存储 保存 位于
    """
)

SETTINGS = tuple(
    map(
        _choices,
        (
            "production prod 生产 线上 正式环境 | staging 预发 | development dev 开发环境 | qa 测试环境"
            " | local locally 本地 | ci | sandbox 沙箱",
            "linux | ubuntu | debian | macos mac | windows | ios | android 安卓",
            "frontend 前端 | backend 后端 | mobile 移动端 | desktop 桌面端",
            "minimum min least 最小 最少 至少 下限 | maximum max most 最大 最多 至多 上限",
            "unit 单元 | integration 集成 | e2e 端到端",
        ),
    )
)
"""Claims made for different ones of a group are about different things."""

RIVALS = tuple(
    map(
        _choices,
        (
            "short brief concise terse 简短 简洁 | long detailed verbose 详细",
            "sync synchronous synchronously 同步 | async asynchronous asynchronously 异步",
            "public 公开 | private 私有",
            "automatic automatically 自动 | manual manually hand 手动 手工",
            "ascending 升序 | descending 降序",
            "oldest | newest",
            "uppercase 大写 | lowercase 小写",
            "singular 单数 | plural 复数",
            "single 单引号 | double 双引号",
            "light 浅色 | dark 深色",
            "soft 软删除 逻辑删除 | hard 硬删除 物理删除",
            "absolute 绝对 | relative 相对",
            "parallel concurrently 并行 | serial serially sequentially 串行",
            "mutable | immutable",
            "sensitive | insensitive",
            "stateful 有状态 | stateless 无状态",
            "true | false",
            "accept 接受 | reject 拒绝",
            "tab 制表符 | space 空格",
            "english 英文 英语 | chinese 中文 | japanese 日文 | german | french | spanish",
            "monday 周一 星期一 | tuesday 周二 星期二 | wednesday 周三 星期三 | thursday 周四 星期四"
            " | friday 周五 星期五 | saturday 周六 星期六 | sunday 周日 星期日",
            "每小时 | 每天 每日 每晚 | 每周 | 每月",
            "npm | pnpm | yarn | bun",
            "pip | uv | poetry | pipenv | conda",
            "postgres postgresql | mysql | sqlite | mongodb mongo | mariadb",
            "jest | vitest | mocha",
            "pytest | unittest",
            "rebase 变基 | squash",
            "camelcase 驼峰 | snake_case 下划线 | kebab-case | pascalcase",
        ),
    )
)
"""Opposites, and choices of which one thing takes only one."""

VERSIONED = _words(
    """
    port version level limit timeout size length width ttl count default status code threshold
    python node java ruby php rust react vue django postgres mysql redis jdk
    """
)
"""A bare number after one of these is a value. After another noun it is a name, as in `note 17`."""
LABELS = _words("issue pr ticket step note item task case bug row phase sprint chapter section rfc adr")
