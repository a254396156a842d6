"""Words that ranking treats specially, as they are after folding. A change needs a new `passages.FORMAT`."""

_STOP_WORDS = """
a about after again all also am an and any are aren as at be because been before being both but by can could
couldn d did didn do does doesn doing don during each for from had hadn has hasn have haven having he her here
hers herself him himself his how i if in into is isn it its itself just ll m me more most my myself no nor not
of on once only or other our ours out over own re s same she should shouldn so some such t than that the their
theirs them themselves then there these they this those through to too until up ve very was wasn we were weren
what when where which while who whom whose why with would wouldn you your yours yourself

aber auch auf aus bei das dass dem den der des du ein eine einem einen einer es fur habe haben ich im ist mein
meine mit nicht oder sich sie sind und von wann welche wer wie wir wo zu zum zur

como con cual cuando de del donde el ella en esta este la las lo los mi para pero por que quien se su sus
un una y yo

au avec ce cette dans elle est et il je le les ne nous ou pas quand quel quelle qui sur une vous

а в вы где да для же за и из к как какои когда кто ли мне мои моя мы на не но о он она они от по с так то ты у
что это я

bir bu da hangi icin ile mu nasil nedir nerede
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
"""They say nothing of a subject. Those that are also a word with a meaning in English are left out."""

_IRREGULAR = """
become became; begin began begun; break broke broken; bring brought; build built; buy bought; catch caught;
child children; choose chose chosen; come came; draw drew drawn; drink drank drunk; drive drove driven;
eat ate eaten; fall fell fallen; feed fed; feel felt; fight fought; find found; fly flew flown; foot feet;
forget forgot forgotten; freeze froze frozen; get got gotten; give gave given; go went gone goes;
grow grew grown; hear heard; hide hid hidden; hold held; keep kept; know knew known; lead led; learn learnt;
lend lent; lose lost; make made; man men; mean meant; meet met; mouse mice; pay paid; ride rode ridden;
run ran; say said; see saw seen; seek sought; sell sold; send sent; shoot shot; sing sang sung; sit sat;
sleep slept; speak spoke spoken; spend spent; stand stood; steal stole stolen; swim swam;
take took taken; teach taught; tell told; think thought; throw threw thrown;
tooth teeth; understand understood; wake woke woken; wear wore worn; win won;
woman women; write wrote written
"""
IRREGULAR = {form: base for base, *forms in map(str.split, _IRREGULAR.split(";")) for form in forms}
"""The English forms that a stemmer cannot work out."""
