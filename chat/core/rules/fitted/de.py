"""Written by `python -m bench.fit_rules` from de.txt. Do not edit."""

WEIGHTS = {
    -3.4: """=moment =quirk""",
    -3.0: """=past""",
    -2.6: """=pointing""",
    -2.2: """=single""",
    -2.0: """=verdict""",
    -1.8: """=shown =social =trouble""",
    -1.6: """=always =change =insisted =musing =story das""",
    -1.4: """-as -men =idiom =source""",
    -1.2: """=scene der es §_ich""",
    -1.0: """-mmen -re =aside eine- einen habe- haben §-ch §-h""",
    -0.8: """-ach -amen -chte -egen -em -hte -le -ler -ll -l¶ -ste -um =object =person eine §-ne""",
    -0.6: """,_den -aben¶ -ade -chen -chen¶ -den -dere -dt -emie -et¶ -hule -iden -ied -ier -me -mer
        -mme -mmen¶ -nde -och -oll -oll¶ -rade -r¶ -sen -sen¶ -uen -umme -ze =neutral =presenting
        ande- ander- andere beid- beiden chem- chemi- chemie dem den_flur die die_zahlen ein gera-
        gerade haben_¶ ist_die komm- kommt kürz- mach mehr_¶ meine moch- mochte mochte_ich nach
        rechn- schule schule_nie so stim- stimm- stre- strei- summ- summe tabelle test unterschied
        war zwei- §-er §_chemie §_meine §_mir""",
    -0.4: """,_auf ,_ich ,_ob -0¶ -aben -agt -ag¶ -ahre -ahre¶ -anz -auen -ben¶ -ber¶ -bist¶ -ch -dran¶
        -ehe -ehr¶ -eht -eich -eich¶ -eil -eil¶ -elle¶ -er -ere -eres -er¶ -esen -es¶ -et -ett
        -ett¶ -eute -ft -f¶ -gt -hen¶ -hied -hlen -hler -hl¶ -hre -hre¶ -hr¶ -ibel¶ -il -ill -inem
        -iste -ist¶ -ite -iter -kal -k¶ -le¶ -lf -lle -lle¶ -ll¶ -lt -lt¶ -lur -lärt -mehr¶ -mie
        -mit -mmer -mmt -mt -nem -net¶ -nie¶ -nt -nz -okal -ommt -or¶ -oter -ran¶ -re¶ -rken -rze
        -rzer -rzer¶ -rück -sage -ssen¶ -stag -such -tag¶ -teil -teil¶ -tes -tet -tion -toll¶
        -ttag -twas -tz -t¶ -ugen -ule -urze -ute -was -wölf -zer¶ -zu¶ -ädt -ähr -ärt -äuft -ölf
        =greeting =standing alle_fanden als_nächstes auf_dem auge- augen ausg- ausge- beide-
        berechne bist bist_¶ bitte_eine budgetfolie budgetfolie_dran chemie_mochte darau-
        daraus_bitte das_kann dem_server den_kuchen der_schule der_test die_augen die_beiden
        die_budgetfolie die_seite die_zinsen dir dir_gleich dran dran_¶ drei du_ein ein_roboter
        eine_tabelle es_kaum etwas fall- falle- fallen fallen_die fand- fande- fanden_den flie-
        flies- fliesen fliesen_hatte flur ganz geht_immer gerad- gesch- geste- gestern glei-
        gleic- gleich gleich_¶ habe_ich hatt- hier hälfte ich ich_in ich_muss immer_noch in_der
        in_drei ist_es kame- kamen kann kommt_eine kuch- kuche- kuchen_toll kurze kürze- kürzer
        kürzer_¶ loka- lokal lokal_läuft lädt läuft_der mach_daraus marketingteil_¶ mein-
        mein_bruder minu- mir_eine mir_fallen mit_so mocht- namen_für nicht_gerechnet nicht_mehr
        nicht_stimmen nie nie_¶ noch noch_nicht nächstes nächstes_ist ob ob_du plau- plausibel
        plausibel_¶ robo- robot- roboter_bist schicke_ich schu- schwe- schweren_fliesen sehe_da
        seite_lädt stimmen streichen streichen_¶ summe_raus sätz- sätzen_zusammen tabe- tabel-
        tabelle_¶ taver- test_, tochter_will toll_¶ ungef- versu- versuch was_wir weni- wenig-
        weniger wie will will_wissen wir_haben wir_zum wir_überlegen wirk- wirke- wirken wiss-
        wisse- wissen wissen_, woche- zahle- zahlen zahlen_wirken zins- zinse- zu_¶ zum
        zum_marketingteil zurüc- zurück zweit- zweite zwölf §-al §-i §-ie §-ls §-re §_berechne
        §_das §_geht §_kürzer §_lokal §_mach über überl- überlegen überlegen_,""",
    0.4: """, ,_muss ,_pass -abu -ache -alex¶ -at -aubt -aus -aus¶ -bar¶ -bu -cht¶ -code -der¶ -des
        -dung -dung¶ -ebe -eder -edes -egt -ei -eibe -eien -ein -eite¶ -eit¶ -elen -elen¶ -eln
        -el¶ -ema -en¶ -eren¶ -ern¶ -ex¶ -e¶ -ften -ge -gst -g¶ -heit -hema -hen -hts -ht¶ -hön¶
        -iche -icht¶ -iege¶ -iehl -iert -ig -ilen -ilie¶ -ilo¶ -ine -ine¶ -is -isch¶ -itag -itte
        -it¶ -iß¶ -kilo¶ -klär -len -len¶ -lex -lie -lie¶ -ln -ln¶ -lten -lär -mals -mern -mern¶
        -mine -ne¶ -nger -ng¶ -nter -nweg¶ -n¶ -ohn -onen -onen¶ -orin¶ -oten -oten¶ -o¶ -pel
        -raus¶ -rich -rige -rin¶ -rn¶ -rst -rter -ruck -sch¶ -se -sein¶ -ser -ser¶ -sion -ss -tel
        -tens -ttel -ttel¶ -ubt -uf -un -uro -uro¶ -us -us¶ -weg -weiß¶ -wort -xte -zt -är -ässt
        0_dezember 0_euro =fact =order =place =polite =request =role ab_¶ acht_, aller- als also
        an_die anschreiben antw- antwort antwort_, app app_muss auch auf aus aus_den barr- barri-
        barrierefrei barrierefrei_sein begrü- begründung begründung_¶ bei_matheaufgaben beis-
        beisp- best- beste- bin bin_ich bis_version blei- bleiben brau- brie- briefen
        das_anschreiben davo- davon_hat dein- den_alten den_rechenweg der_familie der_op deze-
        dezem- dezember dezember_an die_antwort die_app die_begründung die_einheit die_lektorin
        die_schnittstelle die_sprache drei- druck- drucken eing- einge- einh- einhe- einheit
        einheit_¶ empf- empfi- erklär_fachwörter erla- erlaubt erre- errei- erreichbar erst_die
        euro fach- fachw- fachwörter fachwörter_in fami- famil- familie fett- fettd-
        fettdruck_lenkt folie freitag funk- funkt- funktionieren_¶ fünf_zeilen für_meinen gego-
        gegos- gegossen gegossen_wird gehen_gut gehört_der gehört_¶ geschichten geschichten_für
        grun- gut_aus halt_meinen hebe hebe_ich hinter_jede höchs- höchstens ich_höchstens
        in_klammern in_meiner in_welche ist_bis jedes jedes_thema kaffee kenn- klam- klammern
        klass- klasse_nicht kleine koff- koffe- koffeinfreien krit- kriti- kunden_unterschreibe
        lekt- lektorin lektorin_¶ lenkt_mich mach- mache_ich mann_aus manuskript manuskript_geht
        math- mathe- matheaufgaben meinen_ex meiner_klasse mich mit_alex mit_regenwasser muse-
        muss_barrierefrei nahr- nahru- nahrungsergänzungsmittel nahrungsergänzungsmittel_¶ nich-
        nicht nicht_schön nichts nie_termine niem- nur_koffeinfreien nur_vermutest nutze- offli-
        offline offline_funktionieren ohne op ordner_nicht pass- passt quel- quell- quellcode
        quellcode_verlässt reche- rechenweg_¶ red regen- regenwasser_¶ reis- sag sagen schl-
        schnittstelle_ist schre- schri- schwa- schwarz schwarz_weiß schön_¶ sein sein_¶ seit_der
        sind_für sohn sonntag sprac- sprache stat- term- termi- termine termine_¶ thema thema_in
        trin- trink- trinke uhr und uns unse- unter- unterschreibe unterschreibe_ich verlä-
        verlässt versi- von vor_, vor_zehn vora- voraus voraus_¶ vors- vorsc- vorschlägst wenn
        wenn_ich wettbewerbsspiele wettbewerbsspiele_funktionieren wir_drucken wird_mit wort zahl
        zahl_die zahle zehn_kilo zeig zeig_bei zeile- zeilen zwölfjährige_gedacht §-ck §-du §-ed
        §-ig §-k §-on §-te §-u §-är §_du §_erst §_gegenüber §_gegossen §_halt §_kennzeichne §_seit
        §_von §_vor §_was §_zeig""",
    0.6: """,_die -ab¶ -ag -als -chts -ede -eg -eg¶ -eine -exte -gen -ge¶ -he -hn -hten -hört -ik -ind
        -ir -isch -itik -ls -mber -nd -nder -ode -oren -rte -sch -sten -tik -uss -weg¶ -ß¶ -ört
        =document =duty =ours =routine @ alle- am_0 an_¶ antwo- bei bleib- brauc- empfiehl erlau-
        frei- funktionieren gehe- gehen gehö- gehört in jede jede- keine klei- klein- meine-
        meinen nenn_immer nicht_¶ niema- niemals_nahrungsergänzungsmittel pro schn- schni- umzu-
        unte- was was_du zwölf- §_empfiehl""",
    0.8: """-ben -der -ehen -el -en -iben -nn -ns -or -ort -rd -rn -ro -rt -sst -ten =negation
        =quantity ab am bei_uns gehör- kein- mit nenn schr- sind vor wir §-ag §-g §-nn §_nenn""",
    1.0: """-agen -che -ern -ird -ngen -ren -ren¶ -st 0 =generic du wird""",
    1.2: """-enn -it an §-en §-n""",
    1.4: """=ban =denial =form""",
    1.6: """=amount =reason""",
    1.8: """=condition =manner =passive""",
    2.0: """=general =habit =limit""",
    2.2: """=calendar =money""",
    2.6: """=date""",
    3.2: """=taste""",
}
