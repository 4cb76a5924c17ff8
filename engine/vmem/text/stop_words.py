"""Words that carry grammar rather than subject matter."""

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being between both but by
    ca can could did do does doing during each few for from further had has have having he her here hers
    herself him himself his how i if in into is it its itself just may me might more most much must my myself
    no nor not now of off on once only or other our ours ourselves out over own please same shall she
    should so some such than that the their theirs them themselves then there these they this those through
    to too under until up us very was we were what when where which while who whom whose why will with wo
    would you your yours yourself
    """.split()  # noqa: SIM905
)

CHINESE_STOP_CHARACTERS = frozenset("的了是在和与及或也都就把被我你他她它们这那哪个吗呢吧啊么什怎请")
