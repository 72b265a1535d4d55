"""Word lists for the sentence splitter, in lower case and without the last dot."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEVER_FINAL = _words(
    """
    e.g i.e eg ie cf vs viz approx incl excl mr mrs messrs dr drs prof rev hon lt col sgt capt mt
    z.b d.h u.a i.d.r z.t v.a u.u bzw bzgl bspw vgl ggf evtl inkl exkl sog insb zzgl geb gest
    engl lat griech frz ital hl dt ehem eigtl
    sra sras sres srta dra dras dña lcdo lcda p.ej aprox avda mme mmes mlle mgr dott sig.ra
    exmo exma profa dhr mevr bijv
    """
)

# "Fig. 2" goes on, while "we saw no. The" does not.
BEFORE_NUMBER = _words(
    """
    fig figs eq eqs eqn sec sect ch chap tab tbl ref refs no nos vol vols p pp ca c art para suppl
    ver op est app ex exp jan feb mar apr jun jul aug sep sept oct nov dec okt dez
    nr abb abs bd kap anm max mind rd pág págs pag núm cap tel tfno apdo blz env
    """
)

# These close a sentence now and then, so the next word decides.
SOMETIMES_FINAL = _words(
    """
    al etc sp spp subsp ssp var cv inc ltd co corp bros jr sr st dept univ ph.d resp ave blvd gov
    usw mio mrd jh jhd chr str tsd aufl hrsg ud uds vd vds cía ltda
    """
)

SENTENCE_OPENERS = _words(
    """
    a an the this that these those it its we our they their he his she her i you there here
    in on at for from with by of to as after before during among since although though while when
    if because however moreover furthermore thus therefore hence finally also but yet then
    all both each most many some no none other others such one two what how why overall today
    patients participants results conclusion conclusions methods
    der die das den dem des ein eine einer einen es er sie wir ich man dies diese dieser dieses
    im am um auf aus bei mit nach seit von vor zu zum zur für durch als auch aber dann danach
    dabei damit daher dort doch heute wenn da so sein seine ihr ihre
    el los las una en por para sin pero este esta según les il elle nous dans
    """
)

# After these a single capital is a name ("vitamin D."), not a person's initial.
LETTERED_THINGS = _words(
    """
    vitamin vitamins hepatitis influenza group groups type types class grade stage phase arm
    protein factor complex receptor subunit toxin strain cluster cohort appendix
    table figure panel model drug plan point site series war gruppe typ
    """
)

# After these a number with a dot is a German ordinal: "im 19. Jahrhundert".
BEFORE_ORDINAL = _words(
    """
    am im vom zum zur beim ins der die das dem den des ein eine einem einen einer seinem seinen
    seiner ihrem ihren ihrer jeden jedes frühen späten
    """
)

AFTER_ORDINAL = _words(
    """
    januar jänner februar märz april mai juni juli august september oktober november dezember
    jahrhundert jahrhunderts jahrhunderten jahrtausend jahrtausends jh lebensjahr lebensjahres
    geburtstag auflage platz klasse weltkrieg
    """
)

# A line that ends in one of these goes on, even before a capital. No title or list entry ends so.
LEADING_WORDS = _words(
    """
    a an the of in on at to by for from with and or as than that is are was were
    der die das den dem des ein eine einer einen im am von vom zu zum zur mit für auf aus bei und oder
    """
)

# After these a dot joins the parts of a name in code: "torch.Tensor".
CODE_NAMES = _words(
    """
    abc asyncio collections com context datasets datetime django fmt http io java javax js json logging math microsoft
    nn np numpy org os pandas pathlib pd re self spec sql std sync sys tf torch transformers typing unittest www
    """
)
