"""Words that neither open nor close a title, and are no keywords."""

import re

# Spoken fillers count too.
_ENGLISH = """
    a about above across actually after again against ah al all almost along already also although always am
    among an and another any anybody anyone anything anyway are aren't around as at away basically be because
    been before being below between both but by can can't cannot could couldn't did didn't do does doesn't doing
    don't done down during each eg eh either else er et etc even ever every everybody everyone everything few
    for from further get gets getting go goes going gonna got had has hasn't have haven't having he he's her
    here here's hers herself him himself his hmm how however huh i i'd i'll i'm i've ie if in into is isn't it
    it'll it's its itself just kay kinda know let let's like lot many may maybe me mean might mm mm-hmm more
    most much must my myself neither never no nor not nothing now of off often oh ok okay on once one ones only
    onto or other others our ours out over own per perhaps please pretty probably quite rather really said same
    say says several shall she she's should since so some somebody someone something sometimes sort still stuff
    such sure than thank thanks that that's the their theirs them themselves then there there's thereby
    therefore these they they're they've thing things think this those though through throughout thus to too
    toward towards uh uh-huh um under unless until up upon us very via wanna want was wasn't we we'd we'll we're
    we've well were what what's whatever when where whereas whether which while who whom whose why will with
    within without won't would wouldn't yeah yep yes yet you you'd you'll you're you've your yourself
"""
# They may stand in a title, as in "right of way", but make none alone.
_REPLIES = "absolutely alright awesome bye cool definitely exactly good great hello hey hi nice right totally wow"
_OTHERS = {
    "de": """
        aber alle allen als also auch auf aus bei beim bis bzw da dabei damit dann das dass dem den der deren
        des dessen die dies diese diesem diesen dieser dieses doch durch ein eine einem einen einer eines er es
        für gegen haben hat hatte ich ihm ihn ihnen ihr ihre ihrem ihren ihrer im in ist jedoch kann kein keine
        können man mehr mit muss müssen nach nicht noch nur ob oder ohne sehr sein seine seinem seinen seiner
        seit sich sie sind so sowie um und uns unser unsere unter vom von vor war waren was wenn werden wie wir
        wird wurde wurden zu zum zur zwischen über
    """,
    "fr": """
        à au aux avec avez avons c'est ce ces cet cette comme d'un d'une dans de des donc dont du elle elles en
        entre est et il ils je la le les leur leurs lorsque mais même ne nos notre nous on ont ou où par pas
        peut peuvent plus pour pouvez qu'il que qui sa sans se ses si son sont sous sur tous tout toute toutes
        très un une vos votre vous y à été être
    """,
    "es": """
        al aunque cada como con cuando cual cualquier de del desde donde el ella en entre es esta estas este
        esto estos está están ha han hay la las le lo los muy más no nos nuestra nuestro o para pero por puede
        pueden puedes que qué se ser si sin sobre son su sus también te tiene todo todos tu tus un una uno usted
        y ya
    """,
    "pt": """
        a ao aos as com como da das de do dos e ela ele em entre essa esse esta este está foi isso já mais mas
        na nas no nos nossa nosso não o os ou para pela pelo pode podem por qualquer quando que se sem ser seu
        seus sobre sua suas são também tem um uma você à é
    """,
    "it": """
        a ad agli ai al alla alle anche che ci come con cui da dai dal dalla degli dei del della delle dello di
        e ed essere gli ha hanno i il in la le lo ma nei nel nella nelle non o ogni per più possono può quando
        questa questo se si sono su sua sul sulla suo tra tutti un una uno è
    """,
    "nl": """
        aan al als bij dan dat de deze die dit door een en er geen hebben heeft het hij in is je kan kunnen kunt
        maar met naar niet of om ons onze ook op over te tot u uit uw van voor wat we wij worden wordt zal ze
        zijn
    """,
    "pl": """
        a aby ale bardzo bez by był była było być co czy dla do gdy go i ich jak jako je jednak jego jej jest
        już która które którego której który których lub ma może można na nad nie o od oraz po pod przez przy
        się są ta tak także te tego tej ten też to tych tylko tym w we więc z za ze że
    """,
    "cs": """
        a aby ale by byl být do i jak jako je jsou k která které který na nebo o od po pokud pro při s se své
        tak to u v ve z za že
    """,
    "sv": """
        alla att av de den denna det du då efter eller en ett från för har i inte kan med men och om på sig ska
        som till var vi är
    """,
    "ru": """
        а без более бы был была были было быть в вам вас ваш ваша ваше вашего ваши во вот все всех вы где да для
        до его ее если есть еще её же за и из или их к как когда которая которое которые который ли либо может
        можете можно мы на нам нас не нет но о об он она они от очень по под при с со так также то того только у
        уже чем что чтобы эта эти это этого этой этом этот я
    """,
    "uk": """
        або але був буде ви від для до з за його коли ми може на не про при та так також те це цей що щоб як
        який які якщо є і із їх
    """,
    "el": """
        αλλά αν από αυτό για δεν είναι η θα και με μια να ο οι που σας σε στα στη στην στο τα τη την της το τον
        του των ένα ή
    """,
    "tr": """
        burada şimdi sonra önce nasıl
        ama ancak bir bu da daha de en gibi her ile ise için kadar mi ne o olan olarak sonra ve veya ya çok
    """,
    "id": """
        ada adalah akan anda apa atau bahwa bisa dalam dan dapat dari dengan di harus ini itu jika juga kami
        karena ke kita lebih mereka oleh pada saat sebagai sebuah secara sudah telah tersebut tidak untuk yang
    """,
    "vi": """
        bạn bằng cho chúng các có cũng của hoặc khi không là mà một như những này nó nếu sẽ ta thì thể trong
        trên tôi từ và vào về với đang đã đó được để
    """,
    "hi": """
        आप आपके इस इसे उस एक और कर करते करना करने का कि किया किसी की के को जब जो तो था नहीं ने पर भी में यदि यह
        या लिए वह सकते से हम ही है हैं हो अब अपने अपनी इन उन कुछ कोई जैसे तक थी थे बहुत बाद यहाँ यहां रहा रहे वे सकता साथ होता
        होती होगा जाता जाती जाएं गया गई
    """,
    "bn": """
        আপনি আমরা এই এক একটি এটি এবং ও করতে করা করে কি জন্য তা থেকে না বা মধ্যে যা যে সাথে হবে হয়
    """,
    "th": """
        และ ที่ ของ ใน เป็น หรือ ได้ จะ มี ให้ กับ จาก แต่ ซึ่ง โดย เช่น คือ นี้ ว่า แล้ว
    """,
    "ro": """
        acest această aceste al ale am ar au ca care ce cu cum că dacă dar de despre din după este fi fie în la le mai
        nu o pe pentru prin sau se sunt să un unei unui va vă vom și
    """,
    "ar": """
        أن أو أي إذا إلى إن التي الذي ثم ذلك على عن في قد كان كل كما لا لم ما مع من هذا هذه هو هي و يمكن
    """,
    "fa": """
        آن از است اگر این با برای به تا خود در را شما که ما می های یا یک او آنها هم هر
        شود شده کند کنید کرد بر نیز اما باید ها
    """,
}
# Those that may stand inside one.
_LINKS = """
    and of for to in on with the und der des von für de du des et la le en à del y da do dos das e di della dei
    van i w z и в для की का के और và của dan の と 的 和 与 의
"""

_CHINESE = """
    可以 如果 需要 通过 因为 所以 但是 然后 以及 或者 我们 你们 他们 它们 这些 那些 这个 那个 一个 一些 没有 已经
    可能 进行 例如 其中 任何 所有 的 了 是 在 和 与 及 或 也 都 就 把 被 将 从 而 这 那 你 您 我 它 并 让 吗 呢 不 很
"""
_KOREAN_PARTICLES = "에서는 에서 에게 으로 까지 부터 에는 은 는 이 가 을 를 의 에 로 와 과 도"
_KOREAN = "수 및 또는 그 이러한 대한 위해 있습니다 합니다 있는 하는 있다 한다 경우 것"

CHINESE_FUNCTION_WORDS = _CHINESE.split()
KOREAN_PARTICLES = _KOREAN_PARTICLES.split()
REPLIES = frozenset(_REPLIES.split())
LINKING_WORDS = frozenset(_LINKS.split())
ENGLISH_FUNCTION_WORDS = frozenset(_ENGLISH.split())
# A word such as "son" or "war" counts only where its own language's function words are common.
FUNCTION_WORDS = {
    "en": ENGLISH_FUNCTION_WORDS,
    **{language: frozenset(words.split()) for language, words in _OTHERS.items()},
    "zh": frozenset(CHINESE_FUNCTION_WORDS),
    "ko": frozenset([*KOREAN_PARTICLES, *_KOREAN.split()]),
}
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_FOREIGN_WORDS = frozenset().union(*FUNCTION_WORDS.values()) - ENGLISH_FUNCTION_WORDS
_ENGLISH_ALONE = ENGLISH_FUNCTION_WORDS.difference(*map(str.split, _OTHERS.values()))


def is_english(text: str) -> bool:
    """By its letters and its function words. A text without any of those counts as English."""
    words = text.lower().split()
    english, foreign = (sum(map(own.__contains__, words)) for own in (_ENGLISH_ALONE, _FOREIGN_WORDS))
    return english >= foreign and sum(map(str.isalpha, _NOT_ASCII.findall(text))) <= len(text) / 40
