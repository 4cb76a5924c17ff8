"""The turns of phrase, in English and Chinese, that mark what a sentence is doing."""

import re


def _cue(english: str, chinese: str) -> re.Pattern[str]:
    """A line break stands for `|`. ASCII word boundaries also hold beside a Chinese character."""
    words, characters = ("|".join(map(str.strip, text.strip().splitlines())) for text in (english, chinese))
    return re.compile(rf"\b(?:{words})(?:\b|(?<=\W))|{characters}", re.IGNORECASE | re.ASCII)


_CLAUSE = r"(?:^|(?<=[,;:] )|(?<=[—-] )|(?<=—)|(?<=and )|(?<=but )|(?<=so )|(?<=please ))"
_TASK_VERBS = (
    "add|fix|run|re-?run|make|create|write|remove|delete|rename|move|show|open|check|look|read|try|push|pull"
    "|revert|undo|bump|install|refactor|implement|find|tell|explain|give|send|start|continue|go|help|clean"
    "|set|put|replace|generate|see|take|do|get|finish|split|extract|convert|wrap|investigate|translate|skip"
    "|summari[sz]e|restart|leave|ignore|wait|hold|pick|apply|drop|handle|let|turn|ship|close|dig|figure|ask"
    "|include|roll|update|change|rebase|upgrade"
    # These are nouns too, as in "commit messages are short".
    "|(?:test|commit|merge|deploy|build|list|print|copy|review|search|draft|sort|return|call|retry|format"
    r"|debug|log|import|store|name)(?! (?!this|its)[a-z]+s\b| \w+ (?:is|are|must|should|has)\b)"
)

# Words that open a sentence and add nothing to it.
FILLER = re.compile(
    r"^(?:(?:(?:ok(?:ay)?|yes|yeah|yep|no+|nope|oh|ah|hm+|ugh|well|right|sure|great|good|nice|cool"
    r"|perfect|fine|thanks|thank you|sorry|wait|hey|hi|alright|agreed|again|note|reminder"
    r"|heads[- ]up|found it|got it|(?:one|another) (?:more |other |last )?thing"
    r"|that's (?:wrong|not right)|for (?:the record|future reference))"
    r" ?[,:.!—–-]+ *|(?:also|and|but|so|btw|fyi|by the way|actually|anyway|please|oh|ok(?:ay)?)[,:]? +"
    r"|(?:remember|note|keep in mind|bear in mind)(?: that |[,:] *)"
    r"|(?:好的?|嗯+|哦|行|可以|对了?|不对|不是|不行?|错了|谢谢|等等|另外|还有|注意|请?记住|记一下|提醒一下"
    r"|顺便说一[下句]|找到原因了|找到了)[，,：:！!。 ]+))+",
    re.IGNORECASE,
)

# What is not worth keeping

QUESTION = _cue(
    r"""^(?:what|why|how|where|which|who)(?:'s| (?:is|are|was|were|do|does|did|can|should|would|about|the))
    ^(?:can|could|would|should|shall|will|do|does|did|is|are|was|were|have|has) (?:you|we|i|it|this|that
    there)|any ideas?|i wonder|i was wondering""",
    r"""[?？]["”)）]?$|[吗呢么][。！!]?$|是不是|能不能|要不要|可不可以|有没有|是否|^(?:为什么|为啥|怎么
    如何)|是什么|怎么(?:办|回事|样)""",
)
HEDGE = _cue(
    """maybe|perhaps|might|may be|could be|probably|possibly|likely|not sure|i guess|i suspect|i think|seems?
    looks like|some ?day|what if|suppose|imagine|hypothetically|(?:haven't|not|never) (?:yet )?decided
    undecided""",
    "可能|也许|或许|大概|好像|似乎|估计|不确定|说不定|应该是|假如|假设|还没(?:有)?(?:决定|定|想好)|再说",
)
FOR_NOW = _cue(
    """for now|right now|just now|for the moment|at the moment|yet|today|tonight|tomorrow|yesterday
    temporar(?:y|ily)|this (?:time|once|morning|afternoon|evening|week|one)
    (?:for|in|on) this (?:run|task|pr|commit|change|session|demo)|in a (?:minute|moment|bit|sec)|later|so far
    until i|currently|in progress|(?:is|are) (?:out|away|off) (?:sick|on|until)""",
    r"""暂时|临时|这次|本次|这回|今天|今晚|明天|昨天|刚才|刚刚|等会|待会|一会|稍后|回头|先(?:不|别)|下午|上午
    正在|马上""",
)
CHATTER = _cue(
    r"""never ?mind|no worries|no problem|as always|don't (?:worry|bother|mind|care)|thanks? (?:you )?for
    good (?:job|work)
    i(?: have|'ve)? (?:always|never) (?:knew|seen|heard|thought|wondered|forget|mix|get|understood|tried
    noticed|\w+ed)
    (?:i|we) (?:don't|do not|can't|cannot|didn't) (?:know|understand|see|get|think|remember|recall|find|tell
    reproduce)|i (?:have|need|got) to|i must|(?:looks?|sounds?) (?:good|great|fine|right)
    must (?:be (?:a|the|something)|have)|i (?:like|love|hate) (?:it|this|that|these|how|what)|i remember
    i'm (?:back|off|going|heading)""",
    "辛苦|没关系|不用了|不客气|不用担心|别担心|不要紧|不知道|不明白|不懂|记不住|看起来|不错|我先?去(?!掉)",
)
COMPLAINT = _cue(
    r"""(?:is|are|'s|'re|keeps?) (?:still |now |always )?(?:(?!going|being)\w+ing
    broken|red|down|slow|wrong|off|empty|blank
    stuck(?! (?:on|with|there))|flaky)
    (?:doesn't|does not|isn't|won't|not|never) (?:work|load|start|build|compile|show|open|finish|return)(?:s
    ing)?|fail(?:s|ed|ing)|crash(?:es|ed)?|throws?|hangs?|broke|getting|errors? out|a (?:bug|typo)|an error
    still|again|too \w+|a bit|weird|odd|ugly|late|missing|complain\w*|report(?:ed|ing)|sometimes|randomly
    occasionally""",
    """报错|出错|失败|挂了|崩溃|崩了|打不开|不工作|不生效|没反应|有问题|有个|还是不|很慢|太.{1,3}了|卡住|有点
    偶尔|有时|投诉|不显示|乱码""",
)
ORDER = _cue(
    rf"""^(?:(?:now|then|next|first|just|please|quickly),? )*(?:{_TASK_VERBS})(?! (?:is|are|must|should|has
    runs)\b)(?= |$|[.!])|^(?:now|next|then|let's|let me)|(?:i|we) (?:want|need|would like)|i'd like
    (?:can|could) you""",
    r"""^(?:请|麻烦|先|再|然后|现在|顺便|那|你)*(?:帮|把|给|跑|加(?![密载])|写(?![入法])|改(?!动)|删|看
    查(?!询)|试|继续|提交吧|执行|打开|实现|修)|一下|看看|帮我|试试|我想|我要""",
)
ORDER_AT_THE_END = _cue(
    rf"(?:(?<=, )|(?<= so )|(?<=please ))(?:{_TASK_VERBS}) (?:it|that|this|them|into it|up)",
    "[，,](?:你|帮|麻烦)(?!要|得|必须|别|不要)",
)
EVENT = _cue(
    r"^(?:\w+ ){1,3}(?:was|were|went|said|says|did|got|had|sent|just)|^we (?:should|could)", "^.{1,4}说(?!明)"
)
MYSELF = _cue("i|me|my", "我(?!们)")
HERE = _cue(
    r"""^(?:it|that|this|these|those|they|there|here|i|you|he|she|mine|all|both|everything|nothing)
    (?:this|that|these|those) (?!repo|project|codebase|team|service|app|company|monorepo)(?:one|line|file
    function|page|button|test|bug|error|part|branch|method)s?|line \d+|now|above|below""",
    r"""^(?:这|那|它|我(?!们)|你)(?!个?(?:项目|仓库))|第 ?\d+ ?行|现在|这里|这段|这个(?:文件|函数|页面|按钮)
    了[。！!]?$""",
)
PROGRESS = _cue(
    """i'll|i will|i'm (?:going|about) to|let me|let's (?:see|check|look)|^(?:next|now)|checking
    looking (?:at|into)""",
    "我(?:先|来|会|将|再|去)|让我|接下来|正在|下一步",
)

# What is worth keeping

REMEMBER = _cue(
    rf"""{_CLAUSE}remember(?! (?:to|when|what|how)\b)|(?:keep|bear) in mind
    for (?:future reference|the record|the future)|note that|fyi|heads[- ]up|just so you know|be aware
    ^(?:note|important|reminder|rule):|you should know""",
    "记住|记一下|记下|牢记|切记|请?注意[，,：:]|提醒一下",
)
STANDING = _cue(
    """from (?:now|here) on|going forward|in (?:the )?future|next time|as a rule|rule of thumb
    under no circumstances|whenever|(?:every|each|any) ?time (?:you|we)|^when you (?!are|finish|get|have)\\w+
    (?:house|team|our|the) (?:rule|policy|convention)s?""",
    r"""(?:^|[，,]|我们|你)以后|今后|往后|从现在|从今|下次|一律|永远|始终|任何时候|千万|严禁|禁止|务必
    每次.{0,20}[都要]|规范|约定|规定""",
)
ALWAYS = _cue(
    rf"""{_CLAUSE}(?:always|never)|(?:we|i|you|should|must|to|please) (?:always|never)|(?:don't|do not) ever
    (?:is|are) (?:always|never)|(?:always|never) (?:be|use|go|goes)""",
    "统一|一定要|都要|都得|都用|都必须|绝不|绝对不|从不|从来不",
)
# An order about every thing of a kind is a rule. "All the tests" are only those at hand.
GENERAL = _cue(
    r"""(?:for|in|on|to|with|across|before|after) (?:any|every|new|future) (?!of)\w+
    ^(?:for|in|on) all (?!the|of)\w+|^(?:when|before|after) \w+ing|by default
    (?:before|after) you (?!start|do that|continue|go)\w+""",
    "凡是|任何|所有的?新|新[增建写]的.{0,12}都|默认都?用",
)
TASTE = _cue(
    r"""(?:i|we)(?:'d| would| really| much| generally| usually| strongly| do)* (?:prefer|rather)|^prefer
    (?:i|we) (?:really |generally )?(?:(?:don't|do not) (?:like|want)|like|love|hate|dislike|can't stand
    tend to|usually)|my preference|i'm (?:not )?a fan|(?:annoys|bugs|bothers) me|drives me
    i (?:want|expect|need) (?:all|every|you to always)|i (?:use|work (?:on|in|with))
    ^i'm (?:on|a|an|new to|colou?r)|^(?:answer|reply|respond|talk to me|write to me) in
    keep (?:your |all )?(?:\w+ )?\w+s (?:short|brief|small|under|plain)""",
    r"""我们?(?:个人|比较|更|还是|一般|不太?|很|最)*(?:喜欢|习惯|偏好|倾向|讨厌|受不了)
    我(?:一般|通常|平时|不希望|希望你)|[用说][中英]文|回[答复].{0,6}简[洁短]""",
)
BAN = _cue(
    rf"""{_CLAUSE}(?:don't|do not|avoid|stop \w+ing|quit \w+ing|no more)
    {_CLAUSE}no \w+(?: \w+)? (?:in|on|for|without)""",
    r"不要(?!紧|急|着急|慌)|(?<![分特区级识类个告性差判鉴辨])别(?![的人名处])|不许|不准|避免|不得",
)
DUTY = _cue(
    r"""must(?:n't)?|ha(?:s|ve) to|requires?|required|(?:not |n't )allowed|forbidden|mandatory|off[- ]limits
    we can(?:'t|not)
    ^(?:all|every|each|any|new|anything|anyone) (?:[\w`-]+ ){1,4}(?:should|needs?|gets?|go|goes)
    [a-z]{3,}[^siu]s (?:should(?:n't)?|need)|only (?:accepts?|supports?|works?|runs?|allows?)|can only
    make sure (?:to|you) always""",
    r"""必须|不能|不允许|不可以|只能|只允许|只支持|不支持|所有.{0,20}[都要]|要先|得先|需要先|[前后时][要得]
    才能|才行""",
)
CUSTOM = _cue(
    r"""we (?:only |all |also |usually |generally )?(?!need|want|should|can|could|will|ha[vd]|were|are|did|got
    just|m[ai][yg]|still|see|get)(?:don't |do not |no longer )?[a-z]+(?<!ed)(?= )
    we're (?:on|using|an?|stuck|pinned)|we are (?:on|using)
    (?:this|our) (?:repo|repository|project|codebase|team|company|monorepo)|^our|everywhere|around here
    by convention""",
    r"(?:我们|咱们)(?!先|来|现在|需要|要|可以|看|继续|开始)|(?:这个|本)(?:项目|仓库)|项目[里中]|团队|公司",
)
DECISION = _cue(
    r"""(?:we|i|team)(?:'ve| have| has)? (?:decided|chose|chosen|picked|agreed|settled on|opted|went with)
    (?:we're|we are|^)(?: ?going| ?sticking| ?staying) with|decision(?::| is)|^decided
    it's (?:settled|decided)|standardi[sz](?:e|ed|ing) on|we(?:'re| are) not (?:going to|using|doing)|we won't
    ruled out
    we(?:'re| are|'ve| have)? (?:dropp|switch|mov|migrat|deprecat|adopt|replac|keep|stay|retir)(?:ing|ed)""",
    r"决定|敲定|定下来|定了|就定|最终|最后(?:用|选)|选用|选择了|选了|采用|弃用|不再(?:用|使用|支持)|结论",
)
# These settle the colour of a button as often as the choice of a database.
LEANING = _cue(
    r"""(?:let's|we'll|we will|we're going to|we're gonna|we should) (?:just |not )?(?:go with|use|stick|stay
    keep(?! going)|switch|adopt|drop|move to|store)|^(?:go|stick) with
    ^[\w.`+-]+(?: \w+)? it is(?=[.,!]|$)""",
    r"就(?:用|选|按)|还是(?:用|选)|改用|就不[用上]",
)
CORRECTION = _cue(
    r"""^(?:no+|nope|wrong)[,.!: —-]|^actually|that's (?:wrong|not|incorrect|outdated)|not quite
    i (?:already )?told you|^correction|how many times|why (?:did|are|do) you""",
    "^(?:不对|不是|不行|不[，,]|错了|其实)|搞错|弄错|说过|怎么又|又忘",
)
CONTRAST = _cue(
    r"(?<=, )(?:not|never)|instead|rather than|not \S+ but|no longer|any ?more",
    "而不是|而是|[，,]不是|不是.{1,30}[，,]是|[，,]不用",
)
REASON = _cue(
    "because|since|so that|otherwise|due to|as it|given that|to avoid|the reason|(?<=, )so|or else|that way",
    "因为|由于|否则|不然|以免|免得|原因|所以|这样|毕竟|为了",
)
STATE = _cue(
    r"""is|are|lives?|runs?|uses?|needs?|owns?|has|takes?|go(?:es)?|comes?|expires?|resets?|listens?|means
    holds?|handles?|maintains?|accepts?|expects?|supports?|allows?|gets?|happens?|stays?|belongs?|points?|stay
    live|deploys?|drops?|caps?|(?:doesn't|does not|can't|cannot) \w+
    [a-z]{3,}s (?:the|an?|at|on|in|to|from|every|after|only|all)""",
    "是|在|用|会|要|负责|放|叫|走|有|为|归|由",
)
LASTING = _cue(
    r"""every|only|always|never|per|lives? (?:in|at|on|under)|owns?|owned|maintain(?:s|ed)|called|stored
    generated|hosted|deprecated|frozen|pinned|located|defaults?|limit(?:s|ed)?|read-only|source of truth|kept
    retained|years|law|legal|contract|policy|(?:mon|tues|wednes|thurs|fri|satur|sun)days""",
    """每[天周月次个晚]|只|负责|默认|上限|最多|限制|放在|存在|部署在|生成的|单位|端口|地址|合同|保留""",
)
# A subject that names a kind of thing, where "the" would point at one of them.
GENERIC = _cue(
    r"^(?!(?:the|an?|some|one|there) )(?:[\w-]+ ){0,2}\w{2,}[^siu]s [a-z]+",
    "都|[^觉记]得|要|[，,].*(?:会|没有)",
)
SURROUNDINGS = _cue("production|prod|staging|nightly|daily|weekly|ci", "线上|生产|预发|测试环境")
SPECIFIC = re.compile(r"`|\d|\w[/_.]\w|\w/|[a-z][A-Z]|(?<=[^.!?] )[A-Z]\w|[A-Z]{2}|(?<=[^ -~]) ?[A-Za-z]{2}")

# Errors and their fixes

CAUSE = _cue(
    r"""root cause
    (?:the )?(?:real |actual |underlying )?(?:cause|culprit|problem|issue|bug|reason|catch
    trick) (?:here )?(?:is|was)|cause:|caused by|turn(?:s|ed) out|comes? from|came from|that's because
    it was (?:the|an?)|gotcha
    (?:fail|crash|break|broke|hang|hung|happen|occur|error|tim(?:e|ed|es|ing) out|flak|leak
    reject)\w*\b.{0,80}\b(?:because|due to)""",
    r"根因|根本原因|原因(?:是|在于|了?[：:])|问题(?:是|出在|在于)|是因为|是由于|导致|引起|造成|原来是|坑",
)
REMEDY = _cue(
    r"""(?:fix|solution|workaround|remedy)(?: (?:is|was)|:)
    (?:fixed|solved|resolved|worked around)(?: \w+){0,3} (?:by|with)
    (?:fix|solve|resolve|cure|clear)(?:e?[sd]) (?:it|this|that|the)
    to (?:fix|avoid|work around) (?:it|this|that)|did the trick|(?:went|goes) away
    ma(?:de|kes) it (?:work|pass)|works? (?:after|once|if)""",
    r"""解决(?:办法|方法|方案)|修复(?:方法|方式|办法)|就(?:好|行|正常|可以|解决|通过|能|不报|没问题)|即可
    后.{0,8}(?:解决|恢复|正常|通过)""",
)
CHANGE = _cue(
    r"""(?:add|sett?|pinn?|install|upgrad|downgrad|switch|chang|mov|remov|replac|pass|us|runn?|rais|increas
    clear|delet|wrapp?|disabl|enabl|bump|export|updat|rebuild|lower|call|await|mock|freez|dropp?)(?:e|ed|ing)?
    fixed|needs?|must|ha(?:s|ve) to""",
    "改|加|设|换|升级|降级|安装|删|清|固定|锁定|去掉|需要|必须|指定|关闭|开启",
)
CHANGED = _cue(
    r"""^(?:i|we)(?:'ve| have)? (?!(?:check|look|search|test|verifi|confirm|reproduc|notic|tri|need))(?:\w+ed
    set|made|put)|^(?:added|changed|switched|pinned|removed|replaced|moved|set)""",
    """(?:^|我|已经?)(?:把.{1,40})?(?:改[成为用]|换成|加[上了]|去掉|删[掉除]|设[为成]|固定|升级|降级)
    ^我(?!们)[^看查试跑，]{1,30}了""",
)
MECHANISM = _cue(
    "because|(?<=, )(?:so|which|but)|while|whereas|before|never|only|instead of|due to",
    "因为|所以|导致|但是?|而|没有|还没|却",
)
SUCCESS = _cue(
    r"""(?:works?|pass(?:es)?|builds?|green|succeeds?|starts?|runs?) (?:now|again)
    now (?:works?|pass(?:es)?|builds?|succeeds?)|(?:that|it) (?:worked|works|did it|fixed it|solved it|helped)
    is gone|tests pass""",
    "可以了|好了|正常了|通过了|解决了|成功了|不报错了|能跑了|搞定",
)
UNSOLVED = _cue(
    r"""(?:didn't|did not|doesn't|does not|hasn't|not) (?:fix|help|solve|resolve)\w*
    still (?:fail|broken|crash)\w*|no luck""",
    "没有?解决|还是不行|仍然|还是报|没用",
)
SLIP = _cue(
    """typos?|misspel\\w+|missing (?:comma|semicolon|bracket|import)|unused (?:import|variable)
    my (?:mistake|bad)|i forgot""",
    "拼写|拼错|笔误|手误",
)
SYMPTOM = _cue(
    r"""fail(?:s|ed|ing|ure)?|crash\w*|error|errors out|broken|breaks|hangs?|flaky|throws?|dies
    tim(?:es|ing) out
    leak\w*|(?:doesn't|won't|can't|isn't|not) (?:work|load|start|build|compile|connect)\w*|is red
    (?:blank|empty|wrong|stale) \w+|(?:returns?|gives?|getting) (?:an? )?[45]\d\d""",
    "报错|出错|失败|挂了|崩|打不开|起不来|连不上|不生效|超时(?!时间)|乱码|卡住|异常|返回 ?[45]\\d\\d",
)
CLOSING_REQUEST = re.compile(
    r"[,，] ?(?:(?:can|could) you|any idea|please|why|what|怎么|为什么|帮我|你看|看看|看一下)[^,，]*$",
    re.IGNORECASE,
)
ERROR_LINE = re.compile(
    r"\w(?:Error|Exception)\b|\b(?i:error|fatal|panic)(?:\[\w+\]| \w+\d)?:"
    r"|\bE(?:RR\w*|ACCES|NO[A-Z]+|CONN[A-Z]+|ADDR[A-Z]+)\b"
    r"|(?i:command not found|permission denied|no such file|segmentation fault|connection refused)"
    r"|(?i:timed out)|错误[:：]"
)

# How sentences lean on each other

CHOICE = _cue(
    r"""(?:i|we)(?:'ve| have)? (?:chose|chosen|decided|picked|opted|went with|settled on)|decision:
    (?:we'll|we will) (?:use|go with)|(?:i'll go|going) with""",
    "决定|选择了|选用|采用了?|最终",
)
PROPOSAL = _cue(
    r"""i(?:'d| would)? (?:recommend|suggest|propose|go with|lean)|i(?:'d| would) (?:use|pick|choose|keep)
    my recommendation|(?:better|best) (?:fit|choice|option)""",
    "建议|推荐|更合适|更适合",
)
EITHER_OR = _cue(r"or\b.*\?$", "还是.*[?？]$")
ASSENT = _cue(
    r"""^(?:yes|yeah|yep|ok(?:ay)?|sure|agreed|sounds good|makes sense|go ahead|do (?:it|that))
    (?:let's|we'll) (?:do|go with|use) (?:it|that|this)|go with (?:that|your)""",
    "^(?:好的?|行|可以|同意|没问题|嗯)(?:[，,。！!]|$)|就这么|就这样|按你说的|听你的",
)
DISSENT = _cue("but|no|not|don't|instead|however|wait|later|think", "但|不|别|再想|再说")
LEANS_BACK = _cue(
    r"""^(?:it|its|that|these|those|they|otherwise|because|which|same|instead|the reason|or)
    ^this(?! (?:repo|project|codebase|team|service|app))
    ^(?:[\w']+,? ){0,4}(?:do|does|did|doing|use|touch|edit|change|run|keep|commit|call|with|like) (?:it|that
    this|them|those|these|so)(?= ?[.,!]|$| (?:again|in|on|for|by|\w+[.!]?$))""",
    r"^(?:它|这(?!个?(?:项目|仓库))|那(?![就我])|否则|不然|因为|原因|所以|超过)|^.{0,8}(?:这样|这么|那样)",
)
CONCLUSION = _cue("^(?:so|therefore|hence|in that case)", "^(?:因此|那就)")
ALTERNATIVE = _cue(r"^(?:use|only|just|prefer|keep|put|go through)|instead", "^(?:要?用|改用|请用|应该)")
AFTERTHOUGHT = _cue(r"otherwise|or else|last time|that way|that's why|^anything", "否则|不然|上次|以免")
