"""Every pattern of the rules, each beside an example that it takes and one that it leaves."""

import re

from vmem.model.memory import Kind


class Pattern:
    def __init__(self, expression: str, takes: str, leaves: str) -> None:
        compiled = re.compile(expression, re.IGNORECASE | re.MULTILINE)
        self.search, self.match, self.sub = compiled.search, compiled.match, compiled.sub
        self.takes, self.leaves = takes, leaves


# Where an order can begin: at the start, after a filler, or after a clause.
_EN = r"(?:^|[,;:—] ?)(?:(?:and|but|so|also|oh|ok|okay|no|please|just|btw),? )*"
_ZH = r"(?:^|[，,：、 ])(?:请你?|还有|另外|注意)?"

# fmt: off
STANDING: tuple[tuple[Kind, int, Pattern], ...] = (
    ("preference", 5, Pattern(
        r"\b(?:from now on|going forward|from here on|in (?:the )?future,|as a rule)"
        rf"|{_EN}(?:every time|whenever) you",
        "From now on, squash commits.", "In the future we may shard it.")),
    ("preference", 5, Pattern(
        r"(?:^|[，, ]|我们|你)(?:以后|今后|从现在起|从现在开始)(?!再|可能|会|有)"
        r"|记住(?!密码|登录|用户|我的选)|切记|务必|(?<![我不还])记得(?:要|每次|先|更新|维护|同步)",
        "以后提交前先跑 lint", "保存以后页面白屏")),
    ("preference", 4, Pattern(
        rf"{_EN}(?:always|never) (?!(?:mind|seen|been|the|\w+[^e\W]ed|\w+[^sua\W]s)\b)\w"
        r"|\bwe (?:always|never) (?!(?:\w+[^e\W]ed|get|got|see|had)\b)"
        r"|\b(?:must|should|make sure (?:to|you)) (?:always|never)\b",
        "Never use temporary tables.", "The page always crashes.")),
    ("preference", 4, Pattern(
        r"一律|禁止(?!访问|了)|永远(?:[不别都]|要|使?用)|始终(?:使?用|要|保持)|绝对?不[要能许]|任何时候|非必要不|每次.{0,15}(?:都要|必须|都得)"
        r"|统一(?:使?用|放|走)|都(?:要用|必须)",
        "时间一律用 UTC", "每次启动都报错")),
    ("preference", 3, Pattern(
        rf"{_EN}(?:(?:do not|don'?t) (?:ever \w|.{{3,60}} any ?more\b)|(?:do not|don'?t) "
        r"(?:use|add|create|commit|push|merge|run|import|mock|log|write|hard-?code|put|edit|call|store)"
        r" (?!(?:the|this|that|these|those|any)\b)[\w`]"
        r"|stop (?:using|adding|creating|writing)|avoid using"
        r"|no (?!idea|luck|change|error|problem)\w+ (?:\w+ )?in (?:our|this (?:repo|project|codebase)))"
        r"|\b(?:without|before) (?:asking|my (?:\w+ )?(?:approval|permission|consent))"
        r"|\bask me (?:first|before)\b",
        "Do not use enums; use string unions.", "I don't use it much.")),
    ("preference", 3, Pattern(
        r"(?<![要需])(?:不要|不许|不准|不能直接|(?<![分识区特级类个性告])别)(?:再|随便|直接|擅自)?"
        r"(?:使?用|创建|新建|提交|写|引入|硬编码)|之前必须先|别再(?!试|说|问)",
        "生产环境不要用临时表", "要不要用缓存")),
    ("preference", 3, Pattern(
        rf"(?:{_EN}|^for [^,]{{1,30}} )(?:we )?(?:only )?use [^,;]{{1,40}}"
        r"(?:, not|, never| and not| instead| rather than| for (?:all|every))\b"
        r"|^\S+, not \S+$",
        "Use pnpm, not npm.", "It shows 0 instead of 1.")),
    ("preference", 3, Pattern(
        rf"{_ZH}(?:我们|项目)的?.{{0,8}}(?:[只都]使?用|不使?用|根本没有|不支持)"
        r"|(?:每个|所有|一个).{0,12}(?:应该只|只能|只用|就够了)|(?:中文|英文)(?:回答|回复|交流)",
        "每个服务应该只用一个库", "每个页面都很慢")),
    ("preference", 3, Pattern(
        r"\bI(?:'d| would| always| usually| \w+ly)? (?:prefer|rather|hate|can't stand|don't like)\b"
        r"|^prefer \w[^.]{0,60} (?:over|to) \w"
        r"|\b(?:I|we) (?:never want|(?:don'?t|do not) want you)\b"
        r"|\bno need (?:for you to|to .{1,30} yourself)\b|我(?:比较|更)?(?:习惯|喜欢|偏好|不喜欢)",
        "I prefer early returns.", "I don't want a login page.")),
    ("preference", 3, Pattern(
        rf"{_EN}(?:all|every) (?!(?:of )?(?:the|these|those)\b)[^,;]{{1,40}} (?:should|must)\b"
        r"|\b(?:is|are) not allowed to\b|\bour convention is\b",
        "Every table must have an id.", "The new mode should not use circles.")),
    ("fact", 3, Pattern(
        rf"{_EN}(?:remember\b(?! (?:when|how|what))|(?:keep in mind (?:that|I|we)|for future reference)\b"
        r"|note(?: that|:)|FYI\b|as I (?:said|told you)|I (?:already )?told you)",
        "Keep in mind that staging is shared.", "I can't remember that name.")),
    ("fact", 3, Pattern(
        r"(?<!when )(?<!if )\b(?:we (?:only |don'?t |do not |no longer )?use|I (?:only|don'?t|do not) use"
        r"|(?:we are|we're|I am|I'm) (?:not |only )?(?:using|running \w+ (?:as|on|under))"
        r"|(?:I am|I'm) on (?:an? )?(?-i:[A-Z]|mac)\w*"
        r"|we (?:don'?t|do not) (?:have|support|allow))\W(?!it\b|that\b)\w",
        "We use fish here.", "When we use it, it hangs.")),
    ("fact", 3, Pattern(
        r"^(?:no|nope|nah|actually|wrong),? (?!.*\b(?:still|work\w*|error|same|nothing|it|that|this)\b)"
        r".{0,60}\b(?:is|are|lives?|goes|should|must|uses?)\b.{8}",
        "No, phone numbers are stored as E.164.", "No, it is still broken.")),
    ("decision", 4, Pattern(
        r"\b(?:we|I)(?:'ve| have)? (?:decided|standardi[sz]ed|settled on)\b|\bwe(?:'ve| have)? agreed\b"
        r"|\bwe(?:'re| are) (?:going with|dropping|sticking)\b|我们(?:已经)?(?:决定|约定)",
        "We decided to use Postgres.", "It is not decided.")),
)

QUESTION = Pattern(
    r"^(?!.*from now on)(?:.*[?？吗呢]\W*$|(?:why|what|how|should we)\b|.*(?:为什么|是不是|怎么))",
    "Should we always pin?", "Can you pin from now on?")
PASSING = Pattern(
    r"\b(?:for now|right now|this time|yet|today|for this (?:one|task|pr|change))\b(?![-'])"
    r"|这次|暂时|先不|先别",
    "Don't push yet.", "Never use temporary tables.")
GUESS = Pattern(
    r"^(?:maybe|perhaps|I wonder)\b|^(?:也许|可能|要不)",
    "Maybe we should always pin.", "Never log what might leak.")
INCOMPLETE = Pattern(
    r"\b(?:touch|write|change) (?:any )?code\W*$|[写改动]代码\W*$|[:：]$",
    "Just answer, don't write code.", "Never write code without a test.")
POINTS_BACK = Pattern(
    r"\b(?:it(?! (?:when|if)\b)|them|they|the (?:rest|other)"
    r"|(?:this|that|these|those)(?= one|\W*$| again| way| is))\b"
    r"|[这那](?:个|样|么|些)|它",
    "We decided to make it 180.", "Note that staging is shared.")
NAMES_NOTHING = Pattern(
    r"\b(?:from now on|going forward|from here on|in mind|future|always|never|not?|nope|actually|wrong"
    r"|remember|note|fyi|decided?|agreed?|settled|prefer|rather|instead|please|again|alone|anything|thing"
    r"|way|one|ok|okay|do|don't|use|using|make|keep|leave|run|add|set|put|change|touch|go|going|stop|sure"
    r"|like|\d+)\b"
    r"|以后|今后|从现在[起开]始?|记住|永远|一律|始终|决定|约定|已经|不要|不用|使用|改成|[都别再用做改要]",
    "We decided to make it 180.", "Postgres")
LASTING = Pattern(
    r"\b(?:from now on|going forward|from here on|in (?:the )?future,|as a rule|always|never|ever"
    r"|whenever you|every time you|any ?more)\b"
    r"|以后|今后|从现在|永远|始终|一律|任何时候|每次|绝对?不|[别要]再|记住",
    "Never use temporary tables.", "Do not use enums.")
REASON = Pattern(
    r"^(?:because|otherwise|it|they)\b|^(?:因为|否则|不然)",
    "They lose cents.", "Now fix the test.")

MACHINE_LINE = Pattern(
    r"^(?: {4}|\t| *(?:[$#|{}<+]|//|\*\*|-{3}|\[?\d{4}[-/]\d\d|\[?\d\d:\d\d|\[\w+[\]:]|Traceback|File \""
    r"|at \S+ ?\(|(?-i:INFO|WARN|ERROR|DEBUG|FAIL)|npm (?:ERR|WARN)|[\w./-]{1,99}:\d+"
    r"|\w{0,40}(?:error|warning|exception|hint|fatal|错误|警告)(?:\[\w+\])?[:：]))|[{}] *$"
    r"|\A(?-i:[A-Z][A-Z ]{5,40})$",
    "warning: never call this twice", "Never ignore a warning: fix it.")
ANNOUNCES_A_PASTE = Pattern(
    r"(?:\b(?:here(?:'s| is| are)|this is|look at|read|got|from (?:the|a|my|our)|review\w*|docs|manual|output"
    r"|logs?|error|below|following)\b(?![^\n.]{0,30}\b(?:my|our) (?:rule|convention))[^\n.]{0,80}"
    r"|(?:如下|下面|以下|这是|报错|文档)[^\n。]{0,20})[:：] *\n|(?:\b(?:says?|said|wrote)|说|写着|提示)[:：]"
    r"|\A(?:(?:please )?(?:translate|summari[sz]e|proofread|rewrite)\b|(?:请|帮我)?(?:翻译|总结|润色))",
    "Here is the page:\nNever delete it.", "Here are my rules:\n- Never delete it.")
ANNOUNCES_RULES = Pattern(
    r"(?:\b(?:rules|conventions|preferences|remember|from now on|things|decisions)"
    r"|规矩|约定|记住|以后|件事|[两三几]点)[^\n.]{0,30}[:：] *$",
    "House rules:", "Build a form:")
PERSONAL = Pattern(
    r"\b(?:I|me|my|please|let's|can you|from now on|going forward|this (?:repo|project))\b|我|请|以后|记住",
    "Can you fix it?", "The daemon must be running.")
BACK_FROM_A_PASTE = Pattern(
    r"\b(?:from now on|going forward|by the way|btw|in this (?:repo|project))\b|^(?:and|also|anyway)\b"
    r"|以后|记住|另外",
    "From now on, run the linter.", "I think you should never do this.")
# fmt: on
