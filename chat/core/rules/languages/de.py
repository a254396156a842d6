"""German."""

_DAY = "(montag|dienstag|mittwoch|donnerstag|freitag|samstag|sonntag|#|ende|mitte|*sende|weihnachten|ostern)"
_NUMBER = "(#|eine[mnr]?|zwei|drei|vier|fünf|sechs|acht|zehn|zwanzig|dreißig|hundert|tausend)"

CUES = {
    "common": """der die das den dem des ein eine einen und ist sind nicht für mit ohne mein meine mir
        mich ich du sie wir uns es zu im in am an auf bei von sehr aber wie was noch auch bin habe hat nur
        kein keine oder wenn""",
    "filler": """und aber ach(_ja|_so)? ah also okay ok gut jetzt nun dann ja noch
        (kannst|könntest)_du(_mir)? versuche? ich_(möchte|will)_(,_)?dass_du nein nee""",
    "polite": "bitte",
    "aside": """übrigens zur_info noch_(was|etwas|eins|eine_sache) ^wichtig ^hinweis ^achtung ^^außerdem
        nebenbei ach_ja bevor_ich_(es_)?vergesse damit_du_(es_|bescheid_)?weißt ^jedenfalls ^kurz_zu*
        ^vorab ^vorweg zum_hintergrund""",
    "request": "(kannst|könntest|würdest)_du (können|könnten)_sie",
    "standing": """ab_(jetzt|sofort|heute|hier) von_(nun|jetzt)_an (zu)?künftig in_zukunft jedes_mal
        grundsätzlich generell standardmäßig durchgehend durchgängig ^merke?_dir ^denke?_(bitte_)?da?ran
        vergiss_(bitte_)?nicht ^beachte hinterkopf keinen_fall keinesfalls keinen_umständen ausnahmslos
        ohne_ausnahme *regel vorgabe richtlinie verhandelbar stelle?_sicher ^achte (wenn|falls|sobald)_du
        im_zweifel* es_sei_denn gilt
        (haben|habe)~(vereinbart|beschlossen|entschieden|festgelegt|geeinigt|versprochen)
        ^(alle[s]?|jede[rs]?|sämtliche)_(?!klar|gut|bestens|läuft|hat)*
        (in|für|bei)_(alle[mn]?|jede[mnrs]?) ^nur überall konsequent dauerhaft durchweg für_den_rest
        im_(ganzen|gesamten|weiteren)""",
    "always": "immer(?!_noch) nie niemals stets",
    "ban": """^kein* ^(ver)?meide* ^verzichte* ^ohne ^nichts? ^lass~weg weglassen ^höre?_auf ^spare?_dir
        ^finger_weg verbot* untersagt tabu ausgeschlossen gesperrt in_?frage
        (darf|dürfen|soll|sollen)~(nicht|kein*|nie|nichts)
        nicht_(erlaubt|gestattet|zulässig|erwünscht|drin) keine_option
        (fällt|fallen|scheide*)~(weg|aus|raus|flach)
        (*nutze|*nutzen|verwende*|esse|essen|trinke|will|möchte|wollen)~(kein*|nicht|nie)
        (fahre|fliege|arbeite*)~(kein*|nicht|nie) (habe?|haben)_(*_)?kein* vertraulich
        ^(schlag|mach|schreib|gib|nenn|änder|erwähn|empfiehl|frag)*~(kein*|nichts?)
        geht_(gar_|bei_*_)?nicht nicht_zu_*en
        nicht_(machbar|möglich|in_ordnung|infrage|verwendet|angefasst|angetastet) no_go illegal
        bleib*~(unverändert|wie|unter_uns|außen_vor|draußen) verzichten? meiden? (kann|können)~nicht~*en$
        wir_*en~(kein*|nicht|nie) ,_(also_)?(kein*|nichts|ohne) ^^*_ohne ^nimm~(kein*|nie|nichts?)
        gibt_es_kein* es_gibt_kein* kannst~(sparen|weglassen) überflüssig unnötig
        (schließt|schließen)~aus$ verbiete* unmöglich unzulässig eingefroren""",
    "manner": """^(verwende|(be)?nutze?|halte?|bleibe?|antworte|sprich|rede|sei|duze?|sieze?)
        ^(nenne?_mich|runde|zitiere)
        ^(markiere|kennzeichne|formatiere|beschränke?|orientiere?|richte|bevorzuge|behandle)
        ^(behalte?|beginne|beende) ^fasse?_dich ^gehe?~aus ^frage? ^korrigiere?_mich ^sage?~bescheid duzen
        siezen per_(du|sie) ^rechne_(mit|in) ^schreibe?_(mir_|bitte_)?(in|im|auf|mit|für|wie|all*|so)
        ^gibe?~an$ ^(verwenden|nutzen|antworten|halten)_sie
        (verwenden|benutzen|halten|angeben|antworten|bleiben|formulieren|ansprechen|nennen)$
        (runden|gendern)$
        ^(wähle|trenne|gruppiere|hebe?|anonymisiere|kommentiere|dokumentiere|erwähne|biete)
        ^(plane?~ein$|reserviere|warte|bestätige|nummeriere|sprich|weise?|warne?)
        ^(konzentriere?|beziehe?|berücksichtige|gendere|belege?|komme?~punkt|verlinke) ^(setze?~voraus)
        ^(*_){1,3}(in|auf|im)_(gramm|kilo|euro|franken|englisch|deutsch|*format|präsens|aktiv)
        ^^(?!danke)*(_*)?_bitte wie_(sie|es|er)_(sind|ist) ^schreibe?_(den_)?code""",
    "duty": """muss müssen musst soll sollen sollst darf dürfen pflicht verpflichtend zwingend verlang*
        erwarte[tn] erforderlich vorgeschrieben voraussetzung unbedingt wichtig besteh*~auf priorität
        vorrang legt~wert (will|möchte|brauche|hätte)_(gern*_)?(all*|die_*en) (möchte|will)~jede*
        brauch(t|en)(?!_(etwa|rund|ca|ewig))""",
    "taste": """bevorzug* lieber am_liebsten hass(e|t|en) (mag|mögen) nicht_(leiden|ausstehen|ab)
        vertr[aä]g* nerv(t|en) stör(t|en) *allergi* *intoleran* *unverträglich* vegan* vegetari* zöliakie
        diabet* gluten* laktose* halal schwanger rollstuhl farbenblind *schwäche legasthen* *anfänger*
        einsteiger* laie screenreader *angst will (isst|liest|akzeptiert|duldet)~(kein*|nicht|nur)
        am_besten kein_fan zu_(viele?|lang*|teuer|weit|scharf) steige~aus verwirr* bring*_mir
        (erlaubt|erlauben|lässt)~(kein*|nicht) *s_kann_ich_nicht hätte~gern*
        (ist|sind)_(ein_problem|schwierig|anstrengend|ein_graus) auf_die_(palme|nerven) wahnsinnig
        rollator krücken kinderwagen arthrose migräne epilep* autis* *hochdruck cholesterin muslim*
        verletz* bandscheib* medikament* schwerhörig kaputte* (bin|ist|sind)_kein* fachfremd muttersprach*
        *kenntnisse schätz(e|t) wünsche_mir wünscht (hilft|helfen|liegt|liegen)_mir ideal* streng pingelig
        empfindlich ich_heiße nicht_mein_(ding|fall) nichts_anfangen eher~als lehn*~ab wäre~(lieb|recht)
        (sieht|liest|hat|habe)~gerne? punkte?_ab punktabzug nicht_gerne? verpönt wird~(schlecht|übel)$
        (lerne|verstehe|arbeite)~besser nichts_für_(mich|uns) langweil* ermüd* überforder*
        kenne~(nicht|null|kaum)_aus fachfremde* laien keine_ahnung_von möchten?~(sehen|haben)$
        (stressen|stresst|ärger*)_mich linkshänder* milchprodukt* nüsse erdnüsse schwein* alkohol koffein*
        fleisch scharf* treppen graus furchtbar schrecklich (sehe|lese|habe)_gerne?
        komme~(besser|nicht)_klar spreche_kein* einzeln wichtiger qual
        bekomme_ich_(bauch|kopf|ausschlag|sodbrennen)* schlecht_zu_fuß nicht_mehr_hören""",
    "limit": f"""maximal* max höchst* mindest* minimum spätestens *grenze *limit *budget* *frist deadline
        abgabe* stichtag fällig (unter|über|bis_zu|innerhalb_von)_{_NUMBER}
        (mehr|weniger|länger|teurer)_als_{_NUMBER} (bis|vor)_(zum_|dem_|nächsten_)?{_DAY} überschreit*
        ausgeben zur_verfügung gedeckelt passen$ reich(t|en) genüg* insgesamt für_alles
        pro_(person|nacht|tag|woche|monat|kopf) am_tag mehr_(geht|ist|gibt) (nach|vor|ab)_#_uhr
        (später|länger|teurer|früher)_als fix$ steht_fest spielraum umfang
        (braucht|brauche|will|erwartet)~(am|zum)_{_DAY} jeweils zwischen_#_und_# #_(wörter*|zeichen)
        nach_de[rm]_anderen deckel einreich* abgeben fertig_sein letzte_tag ist_schluss sperrstunde
        mehr_nicht kann~(investieren|aufbringen|zahlen) zahlbar
        (stunden?|minuten|*mal|tage)_(die|in_der|pro)_woche festgelegt begrenzt beschränkt eingeplant
        veranschlagt nicht_drin zahlungsziel geblockt
        (prüfung|hochzeit|klausur|verteidigung|umzug|start|termin)_(ist|findet)_am nicht_zu_rütteln
        dauert~minuten übrig""",
    "habit": """wir_(*nutzen|verwenden|arbeiten|schreiben|nennen|rechnen|setzen|deployen|sagen|essen)
        wir_(duzen|siezen|machen) (*nutzen|verwenden|arbeiten|schreiben|nennen|rechnen)_wir bei_uns
        läuft_(auf|unter|über) laufen liest lesen akzeptier* (wird|werden)~(ge*|*iert) gehören zielgruppe
        leser* konvention standard normalerweise ^(wenn|falls|bei) anstatt ,_nicht
        (montag|dienstag|mittwoch|donnerstag|freitag|samstag|sonntag|abend|vormittag)s (nachmittag)s
        wochenende bleib(t|en) hängen~fest (ist|sind)_(bei_uns|auf) heißt_es heißen enden beginnen
        kommen_(in|an|ans|nach) zählen gelten ich_(koche|reise|lese|trainiere|programmiere|fahre|zahle)
        ^für_*(_*)?_ ,_statt statt_* ich_(*nutze|verwende|arbeite_(mit|unter|auf|nachts))
        wir_(zahlen|speichern|halten|runden|zitieren|gendern|kochen|reisen|schließen|liefern)
        wir_(dokumentieren|programmieren|entwickeln|sprechen|benennen|führen) richte[tn]_sich gedacht_für
        für~gedacht""",
    "only": "nur ausschließlich lediglich",
    "form": """stichpunkt* aufzählung* tabellen? listen ton *förmlich* formell* locker* sachlich* *jargon
        fachbegriff* fachchinesisch anglizismen emojis? smileys metrisch* celsius einheiten gramm
        kilometer* euro franken deutsch* englisch* knapp* einfache* wörter* worte* sätze* absätze* zeichen
        seiten *format *stil *form *zeichen *schreibung kommentare quellen* apa *stellen netto brutto
        floskeln *sprache gender* passiv* adverbien adjektive abkürzungen hashtags schimpfwörter witze
        humor metaphern überschriften betreff wortschatz freundlich* professionell* neutral* json
        variablen* *striche anrede kilo fett* fußnoten zitier* einleitung* fazit direkte[nr]? kurzen?
        kürzer* kurz$ kurz_und *floskeln typescript javascript python klammern""",
    "negation": "nicht nichts kein* niemand ohne weder",
    "general": """alle[nrs]? jede[mnrs]? sämtliche* antworten erklärungen beispiele rezepte preise beträge
        zahlen *namen texte mails *angaben vorschläge code""",
    "amount": "# ¤",
    "ours": "ich mein* mir mich wir uns unser*",
    "me": "ich mein* mir mich deine_antworten",
    "question": """^^(was|wie|warum|wieso|weshalb|welche*|wer|wo|wann|woran|wofür|gibt_es)
        ^^(ist|sind|kann|soll|sollte|muss|darf|hast|weißt)_(das|es|ich|man|du|der|die|sich)
        ^^(meinst|geht|lohnt)_(das|es|ich|man|du|der|die|sich)""",
    "idiom": """kein_(problem|ding|stress|wunder) keine_(sorge|ahnung$|eile)
        nicht_(schlecht|sicher|schlimm) wie_immer (weiß|verstehe?|wusste|glaube|kapiere?)~nicht noch_nie
        schon_immer muss_(jetzt_|gleich_)?(los|weg|sagen|zugeben) macht_nichts
        nicht_(ganz|wirklich|so_ganz) sollte_(reichen|passen|gehen|klappen) muss_wohl überzeugt~nicht
        ^lass_mich ^entschuldig* ^sorry warte~auf (das|es)_kann_nicht
        ich_(sehe|finde|kriege)~(nicht|kein*) kaum_erwarten passiert_nichts""",
    "task": """^(schreib|gib|sag|mach|erklär|fass|übersetz|prüf|überprüf|korrigier|erstell)e?
        ^(generier|such|hilf|find)e?
        ^(schlag|empfiehl|vergleich|füg|entfern|änder|berechn|rechn|bereit|zeig|erzähl)e?
        ^(formulier|wandl|plan|kürz)e?
        ^(list|beschreib|analysier|entwirf|überarbeit|ersetz|ergänz|lösch|schau|lies|bau)e?
        ^(nenn(?!e?_mich)|sortier)e? ^lass_uns ^weiter ich_(brauche|bräuchte|suche)_(noch_)?(ein*|hilfe)
        mal ^(pack|nimm|setz|stell|trag|teil)e?
        ^(straff|kürz|verbinde|vereinfach|lös|zeichne|extrahier|bewert|entwickl|erfind)e?
        ^(verbesser|tausch|skizzier|beantwort|probier|versuch|führ)e? ^zurück_zu*
        ich_brauche_(auch_|jetzt_)?(noch_)?ein* ^(empfiehl|denk_dir|zähl|streich|bilde)""",
    "social": """danke* dank ^(hallo|hi|moin|servus|guten_*|sorry|entschuldig*|puh|wow) perfekt super
        prima klasse toll haha* verstanden alles_klar ergibt_sinn (klingt|sieht)~gut hilfreich gute_idee
        bis_(später|morgen)$ viel_besser hast_recht gefällt_mir ^passt""",
    "past": """war waren hatten? wurden? ging kam gab sagte meinte dachte wollten? konnten? mussten?
        gestern damals früher neulich vorhin vor_*_(jahren|tagen|wochen|monaten)
        letzte[nsm]?_(woche|jahr|monat|mal|sommer|(mon|diens|donners|frei|sams|sonn)tag)
        (habe?|hat|haben|bin)~(*ge*(t|en)|*iert|(ver|be|er)*t)$
        (ist|sind)~(*gegangen|*gekommen|gewesen|geworden|passiert|*gefallen|gestiegen)$
        (ist|sind)~(gesunken|*gelaufen|*gezogen|abgestürzt)$ kamen fand fanden""",
    "moment": """heute gerade grad diesmal momentan im_moment erstmal vorerst morgen später gleich
        immer_noch schon wieder endlich bisschen müde jetzt nun fast bald eben soeben noch(?!_(etwas|was))
        nochmal* diese_woche diesen_monat in_*_minuten seit langsam plötzlich inzwischen mittlerweile
        zurzeit als_nächstes dran$ den_ganzen_tag nachher kurze?_frage hälfte""",
    "musing": """(glaube|denke|vermute|hoffe|finde) frage_mich vielleicht wahrscheinlich scheint komisch
        seltsam irgendwie""",
    "story": """es_gibt ich_(werde|plane|sitze|probiere|schaue) stürzt wohn* leb(t|en) jahre heißt
        liegt_(in|am|an) hauptstadt""",
    "pointing": "^^(das_(ist|hat|war)|dies*|es) (der|die|das|den)_(erste|zweite|dritte|letzte)n?",
    "spelling": "*sch* *ung *ß* *ä* *cht* *keit *ungen",
    "place": "hier zu_hause im_(team|projekt|büro|haus)",
    "order": "(zu)?erst~(dann|danach) am_(anfang|ende|schluss) bevor_du zuerst",
    "reason": ",_(also|deshalb|daher|darum|weil|sonst)",
    "date": "#_(januar|februar|märz|april|mai|juni|juli|august|september|oktober|november|dezember)",
    "money": "¤ euro franken dollar",
    "trouble": """fehler* lädt funktioniert kompiliert startet tritt klappt stimmt heiß kalt regnet logs?
        leer button tippfehler""",
    "object": "^(pack|mach|nimm|setz|stell)e?_(mir_)?(das|es|die_(erste|zweite)) dasselbe das_gleiche",
    "fact": f"""(ist|bin)_(ein|eine|mein|meine)
        (hat|haben|habe|sind|umfasst|enthält)_(etwa_|rund_|ca_)?{_NUMBER}
        (ist|sind|bin)_(in|im|ziemlich|sehr|etwas|recht)
        ich_(führe|leite|unterrichte|studiere|arbeite_als) die_meisten ersten_mal dauert besteht_(*_){{0,2}}aus entfernt seit landen""",
    "routine": "wir_(?!sind|haben|waren|hatten|werden|planen)*en",
    "heading": """(meine|paar|diese|folgende)_(*regeln|vorgaben|dinge|wünsche)
        ^^(regeln|vorgaben|anforderungen) was_ich_(brauche|will) (zwei|drei)_(dinge|regeln|sachen)
        über_mich ab_jetzt""",
    "document": """e?mail nachricht brief schreiben *text notiz artikel dokument bewertung kommentar
        *meldung fehler log *vertrag klausel aushang *anzeige entwurf absatz auszug abschnitt rezept
        anleitung *ordnung protokoll *richtlinie* leitfaden *bedingungen *ausschreibung *beschreibung
        antwort *blatt""",
    "presenting": "^hier folgende* unten anbei kopiere zitiere schau",
    "source": """steht schreibt schrieb geschrieben geschickt bekommen erhalten kam kopiert lautet sagt
        stand schreiben geantwortet weitergeleitet gefunden zitiere gelesen heißt_es folgendes""",
    "greeting": "^^(sehr_geehrte*|liebe[rs]?|hallo|guten_tag)_(?!,|¶)*",
    "signoff": "grüßen? gruß ^^(mfg|lg|vg)",
    "denial": "nicht kein* nie niemals ohne vermeide",
    "neutral": """verwenden? (be)?nutzen? immer mehr ab_(jetzt|sofort) jetzt wieder doch bitte du darfst
        kannst wir der die das den ein eine einen ab""",
    "shown": """dies(e[rsmn]?)?(?!_(projekt|chat|gespräch|haus|team))
        ^^(das|es)_(ist|hat|war|klingt|sieht|*t) das$ daraus damit$ dazu davon darauf
        (de[rnms]|die|das|im|beim|zum)_(zweite|dritte|vierte|letzte|vorige|nächste|andere|neue)n? version
        variante versuch oben dein*_(vorschlag|idee|entwurf|liste) ^^(da|so)""",
    "verdict": """gut(e[rsn]?)? schön* wunder* hübsch* lustig* witzig* spannend* interessant* erstaunlich*
        beeindruck* plausibel vernünftig nützlich chaos katastrophe wahnsinn verrückt knifflig*
        als_(gedacht|erwartet|befürchtet) viel_(besser|klarer) kling(t|en) wirk(t|en) sieht~aus ziemlich
        echt total ganz_schön was_für genau richtig gefällt gefallen ja wohl doch""",
    "scene": """regen* regnet schnee* schneit sonne* wetter *kalt heiß hitze draußen kaffee tee mittag*
        pause schlaf* schläft eingeschlafen hunger erschöpft müde nervös aufgeregt gespannt froh glücklich
        erleichtert stolz freue* freut kopf lach* gelacht laut lärm *voll stau tastatur sofa fenster akku
        netz krank erkältet grippe glück""",
    "person": """(mein|unser)e?[mnr]?_(schwester|bruder|mutter|vater|mama|papa|frau|mann|partner*|sohn|tochter|kinder|nachbar*|kolleg*|freund*|oma|opa|tante|onkel|schwieger*|mitbewohner*|katze|kater|hund)
        (die|der|das)_(katze|kater|hund|nachbar*|baby) er jemand man""",
    "quirk": """(vergesse|vergisst|verliere|verwechsle|lacht|sagt|meckert|kommt|bringt|dauert|passiert|lernt|staune|wollte|hätte|wäre|war)~(immer|nie)
        (immer|nie)~(spät|gedacht|gekommen|gehört|gesagt|gesehen|verstanden|voll|so|wieder)
        (war|wollte|hat|habe)_nur nur_(noch|so|kurz|mal|ein_bisschen)
        muss~(haben|sein_*|gleich|jetzt|los|abholen|lachen)$
        ich_(muss|sollte)_(jetzt|gleich|noch|mal|wohl|kurz|erst)""",
    "single": """^*_(mir_|uns_)?(bitte_|mal_|noch_|daraus_){0,2}(ein|eine|einen|zwei|drei|vier|fünf|zehn|#)_*
        eine?n?_(kurze[ns]?|kleine[ns]?|paar|beispiel*)""",
    "generic": """^(gib|schreib|zeig|nenn|rechne|erklär|stell|liste|übersetz|mach|setz)e?_(mir_)?(bitte_)?(die_|deine_)?(?!(einen|den|diesen|bitte|eine|die)_)*(en|e|s)_*
        ^^(?!(die|eine|einen|meine|keine|heute|danke|bitte|gerade|diese|schreibe|habe|den|in|wenn)_)*(en|e|s)_(*e|*st|*en|bitte|immer)
        (jede[mnrs]?|alles)_* bei_*(en|n)""",
    "passive": "(wird|werden)~*(ge*(t|en)|iert)$ *t_wird ^^*_*en_wir ^^*_*st_du",
    "quantity": """(#|zwei|drei|vier|fünf|sechs|sieben|acht|neun|*zehn|zwölf|*zig|dreißig|halbe|eine)_(wörter*|seiten?|minuten|stunden?|folien|zeilen|sätze*|zeichen|personen|leute|gäste|portionen|prozent|%|kg|kilo|gb|km|kalorien|gramm|meter|tagen)
        (pro|am|im|die)_(tag|woche|monat|nacht|jahr) *hundert *tausend""",
    "calendar": """(montag|dienstag|mittwoch|donnerstag|freitag|samstag|sonntag)* januar februar märz
        april mai juni juli august september oktober november dezember wochenende* werktag*""",
    "condition": "wenn falls sobald bevor nachdem statt anstatt erst~dann",
    "role": """kund(e|en|in) chef* vorgesetzt* betreuer* professor* prüfer* lektor* verlag vorstand
        gremium vermieter* arzt ärztin physio* anwalt *abteilung datenschutz* schule firma firmen* marke
        leser* publikum schüler* nutzer* verein""",
    "change": """nicht_mehr$ kein*_*_mehr$ (darfst|kannst)~(wieder|jetzt|doch)~(verwenden|*nutzen)
        doch_wieder
        (budget|frist|limit|abgabe*|termin)~(jetzt|erhöht|gesenkt|verschoben|geändert|verlängert)
        anders_überlegt vergiss_(,_)?was umgestiegen""",
}
