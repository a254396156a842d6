"""Italian."""

_DAY = "(lunedì|martedì|mercoledì|giovedì|venerdì|sabato|domenica|#|fine|mezzogiorno|natale)"
_NUMBER = "(i_|le_|gli_|ai_|a_)?(¤_)?(#|una?|due|tre|quattro|cinque|sei|otto|dieci|venti|trenta|cento|mille)"

CUES = {
    "common": """il lo la i gli le un una di del della dei delle che e è sono non per con senza mio mia mi
        ti si ci nel nella al alla io molto ma come più questo questa ho ha già niente o se quando qui
        solo tutto da in va siamo abbiamo alle sul sulla poi prima anche""",
    "filler": """e ma ah beh allora senti ora adesso anche ok sì poi (mi_)?(puoi|potresti) cerca_di
        (voglio|vorrei)_che(_tu)? no(?=_,)""",
    "polite": "per_(favore|piacere|cortesia) ti_prego",
    "aside": """a_proposito tra_l_altro altra_cosa una_cosa ^importante ^nota ^attenzione ^comunque
        ^^inoltre dimenticavo per_(tua_)?info* mi_raccomando""",
    "request": "puoi potresti",
    "standing": """(ora|adesso|qui|oggi)_in_(poi|avanti) in_futuro ogni_volta di_default di_regola
        ^ricorda(ti)? tieni_(presente|conto|a_mente) non_dimenticare in_nessun_caso per_nessun*
        senza_eccezion* regola policy(?=_(è|dice)) (nostra|per)_policy tassativ* assicurati (quando|se)_(non_)?(mi_)?(?!gli|mi_|i_)*i
        a_meno_che nel_dubbio in_generale (abbiamo|ho)_(deciso|concordato|stabilito|promesso)
        ^(tutt[oie]|ogni|qualsiasi)_(?!bene|chiaro|ok|a_posto)* (in|per)_(tutt[ie]|ogni|qualsiasi)
        ^(solo|soltanto) ovunque sappi_che""",
    "always": "sempre mai",
    "ban": """^(non|mai)_(mi_|ci_)?*(are|ere|ire|rre|rmi|rl[oaie]) ^evit* ^nient* ^senza ^zero ^smetti*
        ^nessun* ^basta ^lascia_(stare|perdere) ^no_(?!,)* vietat* proibit* esclus[oaie] bandit*
        fuori_(discussione|budget) non_si_* non_*iamo non_(può|possono|deve|devono|serve|va|vanno)
        riservat[oi] intoccabil* non_(posso|voglio|mangio|bevo|uso|guido|lavoro|ho_(?!*[aiu]to)*)
        non_(è|sono)_(un_opzione|ammess*|permess*) ^quindi_(niente|senza|non) di_non_*re
        da_(evitare|escludere) tabù illegale non_se_ne_parla rest*_(com|invariat*|tra_noi) non_c_è
        ^risparmia* puoi_(saltare|evitare|omettere) impedisc* esclude vieta impossibile""",
    "manner": """^(usa|utilizza|mantieni*|tieni*|rispondi*|parla(mi)?|chiamami|sii|segui|rispetta)
        ^(considera|resta)
        ^(cita|arrotonda|includi|indica|segna*|firma|chiudi|inizia|esprimi|metti|lascia)
        ^(avvisami|chiedimi|limita*)
        ^(usare|mantenere|rispondere|parlarmi|chiamarmi|attieniti|privilegia|correggimi)
        ^(rimani|vai_dritto|stai) ^scrivi(mi)?_(in|con|per|come|tutt*|le|i|gli)
        ^(dammi|mostra*|spiega*)_(le|i|gli|tutto)~(in|con|come) del_(tu|lei) ^dammi_(pure_)?del
        ^(scegli|separa|raggruppa|evidenzia|commenta|documenta|menziona|presenta|aspetta)
        ^(conferma|adatta|numera|adotta|tratta*|rivolgiti|concentrati)
        ^(*_){1,4}in_(grammi|chili|euro|dollari|inglese|italiano|grassetto|m*scol[oe]|formato)""",
    "duty": """deve devono dobbiamo devi devo dovrà dovranno bisogna (va|vanno)_*[aiut]t[oaie]
        obbligatori* esig* richied* requisit* indispensabil* necessari* fondamentale essenziale importante
        insiste pretend* priorità (voglio|vogliamo|mi_servono)_(le|i|gli|tutt*|che_(le|i|tutt*|ogni))""",
    "taste": """prefer* odi[oa] detest* non_(sopport[oa]|toller[oa]|mangia|legge|accetta*|amo|ama)
        fastidio non_(mi|ci|gli|le)_(piac*|interessa*) mi_piacciono mi_piace_(che|quando) allergi*
        intolleran* vegan* vegetarian* celiac* diabetic* glutine lattosio halal incinta sedia_a_rotelle
        daltonic* dislessi* principiante prime_armi paura soffr[oe] vuole vogliono
        (capisco|imparo|trovo)_meglio tropp[oaie] mi_(perdo|confond*|distra*|stanca*)
        non_(permette|ammette|entra|ci_sono$) inutil* (è|sono)_un_problema fa(nno)?_(male|impazzire)
        deambulatore stampelle passeggino artrosi emicrania epiless* autis* ipertes* colesterolo infortun*
        farmaci non_(sono|è)_(un_)?(tecnic*|espert*|programmat*|del_settore|pratic*) apprezz[oa]
        vorrei_che mi_aiuta ideale rigid* pignol* mi_chiamo ci_tien* ci_tengo mal_vist* mi_servono_più
        non_fa(nno)?_per_me mi_(annoia*|irrita*|stress*) da_zero non_(addetti|esperti|specialisti)""",
    "limit": f"""massim* max minim* tetto limit[ei] budget scadenza scade termine più_tardi$
        super(are|i|ino) sforare (meno|più)_di_{_NUMBER} (sotto|oltre|fino)_{_NUMBER} entro
        consegna*~{_DAY} prima_d*_{_DAY} spendere a_disposizione stare_in basta(no)? sufficient*
        in_(tutto|totale) a_(persona|notte|testa|settimana) al_(giorno|mese) alla_volta
        (dopo|prima_del)le_# improrogabile inderogabile margine tra_#_e_# #_(parole|battute|caratteri)
        ultimo_giorno fissat* limitat*""",
    "habit": """usiamo utilizziamo lavoriamo scriviamo seguiamo chiamiamo fatturiamo uso
        lavoro_(con|in|su) siamo_su si_(scriv|us|fa|chiam|pag)* vanno usano gira legge leggono accetta*
        pubblico lettori convenzione standard di_solito ^(quando|se) invece_di ,_non ^(le|i|gli|tutto)~in
        fermi_a (il|la)_(lunedì|martedì|mercoledì|giovedì|venerdì|sabato|domenica) diciamo diamo firmiamo
        paghiamo mangiamo pubblichiamo evitiamo teniamo rivolt[oaie]_a* destinat[oaie]""",
    "only": "solo soltanto solamente esclusivamente",
    "form": """elenc* puntat* tono formal* informal* gergo tecnicismi inglesismi anglicismi emoji faccine
        metric* celsius unità grammi chilometri euro dollari italiano inglese cort[ei] brev[ei] concis*
        sintetic* semplic* parole frasi paragrafi caratteri battute pagine formato stile persona
        virgolette maiuscol* minuscol* esclamativ* commenti fonti decimali iva linguaggio grassetto
        tabelle passiv[oa] avverbi aggettivi sigle abbreviazioni hashtag parolacce metafore titoli lessico
        professionale neutro dirett[oaie] json variabili""",
    "negation": "non né niente nulla nessun* senza",
    "general": """tutt[oaie] ogni qualsiasi risposte spiegazioni esempi ricette date prezzi importi cifre
        nomi testi messaggi dosi misure codice""",
    "amount": "# ¤",
    "ours": "mi[oae] miei mi io sono ho nostr* *iamo",
    "me": "mi[oae] miei mi io ho tue_risposte",
    "question": """^^(cosa|che_cosa|qual[ei]?|quant[oaie]|dove|chi|perché|secondo_te)
        ^^(come_(si|faccio|posso|mai|funziona))""",
    "idiom": """non_(ti_preoccupare|preoccuparti|importa|fa_niente) nessun_problema non_sono_sicur*
        non_vedo_l_ora non_(lo_)?(so|capisco|sapevo|ricordo|vedo|credo)(?!_n)
        (ho|avevo|sono|ero)_(mai|sempre)_*t[oa] come_sempre niente_male devo_(andare|scappare)$
        non_(è|era)_(proprio|esattamente|quello) dovrebbe_(bastare|andare) non_mi_convince ^scusa*
        aspettando""",
    "task": """^(suggerisci|consiglia|confronta|aggiungi|togli|cambia|calcola|prepara|proponi)*
        ^(mostra|sistema|racconta)*
        ^(riscrivi|converti|organizza|accorcia|elenca|descrivi|analizza|controlla|continua)*
        ^(prova|passiamo|rendi)* (mi_serve|vorrei|ho_bisogno_di)_(un|una|aiuto|sapere)
        ^(scrivi|dimmi|fai|fammi|spiega|riassumi|traduci|rivedi)(mi|l[oaie]|mel[oaie])?
        ^(correggi|crea|genera|cerca|aiuta|trova)(mi|l[oaie]|mel[oaie])? ^dammi(?!_(pure_)?del)
        ^(taglia|unisci|dividi|riformula|semplifica|risolvi|estrai|inserisci|valuta|immagina)
        ^(sviluppa|sostituisci|pianifica|migliora|torniamo)""",
    "social": """grazie ^(ciao|buongiorno|buonasera|scusa*|uffa|wow) perfetto ottim[oa] fantastico
        benissimo ahah* capito ha_senso molto_(bene|utile|meglio) buona_idea a_(dopo|domani) hai_ragione
        d_accordo bellissim*""",
    "past": """(ho|ha|abbiamo|hanno)_(appena_|già_)?*(ato|ito|uto|tto|sto|eso|sso|lto|rso) era ero erano
        *av[oa] *ev[oa]no
        (sono|è|siamo)_(appena_)?(stat|andat|arrivat|tornat|venut|success|uscit|nat|partit)*
        (sono|è|siamo)_(appena_)?(rimast|piaciut)* avev* ieri scors[oa]
        (anni|mesi|giorni|settimane|tempo|poco)_fa *[aei]va""",
    "moment": """oggi stamattina stasera stavolta questa_volta per_ora al_momento domani dopo$ ancora già
        di_nuovo finalmente ultimamente un_(attimo|momento) stanc[oa] adesso quasi presto appena
        questa_settimana tra_*_minuti un_altr[oa] sto_*ndo sta_*ndo""",
    "musing": "credo penso immagino forse magari sembra mi_chiedo spero curioso strano sinceramente",
    "story": "st(o|iamo|a|anno)_*ndo c_è ci_sono abit[oa] viv[oe] anni si_(chiama|trova) capitale *erò",
    "pointing": "^^(questo|questa|quello|quella) questo$ (il|la|l)_(prim[oa]|second[oa]|terz[oa]|ultim[oa])",
    "spelling": "*zion[ei] *gli* *cch* *zz* *tt[oaie] *iamo *ati *oli *ggi*",
    "place": "qui da_noi in_(casa|azienda|ufficio) nel_(team|progetto)",
    "order": "prima~(poi|dopo) all_inizio alla_fine prima_di_*re",
    "reason": "quindi perciò per_cui ,_perché",
    "date": """#_(gennaio|febbraio|marzo|aprile|maggio|giugno|luglio|agosto|settembre|ottobre)
        #_(novembre|dicembre)""",
    "money": "¤ euro dollari",
    "trouble": "error[ei] carica funziona compila compare apre parte$ caldo freddo piove log",
    "object": "^(metti|fal|rendi|trasforma)(me)?l[oaie] lo_stesso (metti|usa)_(quest|quell)*",
    "fact": f"""(è|sono)_(un|una) (ha|hanno|ho|abbiamo|siamo_in|copre)_(circa_)?{_NUMBER}
        (è|sono)_(in|a|vicino) insegno lavoro_come maggior_parte prima_volta arriv[ao]""",
    "routine": "(?!siamo|stiamo|abbiamo|passiamo|andiamo)*iamo",
    "heading": "(mie|alcune|queste)_(regole|cose|preferenze|condizioni) ^^(regole|requisiti|vincoli) a_mente",
    "document": """e?mail messaggio lettera testo nota articolo documento recensione commento errore log
        contratto clausola avviso annuncio circolare bozza paragrafo brano ricetta istruzioni manuale
        bando regolamento""",
    "presenting": "ecco incollo copio allego giro seguente qui_sotto di_seguito questo_è questa_è",
    "source": """dice dicono scrive scritto mandato inviato arrivat[oa] ricevuto incollo copio inoltro
        risposto""",
    "greeting": "^^(gentil*|egregi*|car[oaie]) ^^(ciao|buongiorno|salve)_(?!,|¶)*",
    "signoff": "saluti cordialmente un_(saluto|abbraccio)",
    "denial": "non mai senza niente evita smetti_di",
    "neutral": "usa usare usiamo sempre più ora d_ora_in_poi pure puoi il lo la i gli le un una",
    "shown": """quest[oaie](?!_(progetto|chat|casa)) quell[oaie]
        (il|la|del|della|al|alla)_(second[oa]|terz[oa]|ultim[oa]|precedente|prossim[oa]|altr[oa]) versione
        sopra così""",
    "verdict": """bene bell* carin* divertent* buff* interessante stran* ottim* disastro casino
        del_previsto sembra* suona un_po abbastanza davvero proprio ^^che_* piaciut*""",
    "scene": """piove pioggia neve sole freddo caldo fuori caffè tè pranzo pausa dorm* sonno fame stanc*
        nervos* agitat* content* felice testa riso ridere rumore traffico tastiera malat* influenza
        fortuna""",
    "person": """(mio|mia|miei)_(sorella|fratello|madre|padre|moglie|marito|figli*|vicin*|collega|amic*|nonn*|gatt*|cane)
        il_(gatto|cane|bimbo|vicino) lui lei qualcuno""",
    "quirk": """(dimentico|perdo|dice|ride|arriva|confondo|avrei|ho|avevo)~(sempre|mai) (era|volevo)_solo
        devo_(andare|scappare|uscire|ammettere|dire) dev*_essere_(la|il|stat*)""",
    "single": "^*_(un|una|uno|due|tre|quattro|cinque|qualche|#)_*",
    "generic": "^*_(i|le|gli)_* ^^(per_)?(i|le|gli|nei|nelle)_* (ogni|qualsiasi)_* tutto_(ciò|quello)_che",
    "passive": """(va|vanno|sono|viene|vengono)_*[aiu]t[oaie]_(in|con|senza|per|a)
        si_*(a|ano|e|ono)_(in|con|senza)""",
    "quantity": """(#|due|tre|quattro|cinque|sei|dieci|quindici|venti|*enta|*anta|una|mezz)_(parole|pagin[ae]|minuti|or[ae]|righe|caratteri|battute|persone|%|kg|km|grammi)
        (al|a)_(giorno|settimana|mese|notte) mille *mila *cento""",
    "calendar": """(lune|marte|mercole|giove|vener)dì sabato domenica gennaio febbraio marzo aprile maggio
        giugno luglio agosto settembre ottobre novembre dicembre weekend""",
    "condition": "se quando prima_di invece piuttosto",
    "role": """client[ei] capo relat(ore|rice) prof* editore commissione proprietari* medico avvocat*
        scuola azienda marchio lettori pubblico studenti utenti""",
    "change": """non~più$ (ora|adesso)_puoi cambiato_idea
        (budget|scadenza|limite)~(ora|adesso|salito|spostat*)""",
}
