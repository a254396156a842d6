"""French."""

_DAY = "(lundi|mardi|mercredi|jeudi|vendredi|samedi|dimanche|#|fin|midi|minuit|noël)"
_NUMBER = "(les_)?(#|une?|deux|trois|quatre|cinq|six|huit|dix|quinze|vingt|trente|cent|mille)"

CUES = {
    "common": """le la les un une de du des que qui et en est sont ne pas pour par avec sans mon ma mes me
        moi te se au aux je j tu vous nous on il elle très mais plus ce c ça cette suis ai à ou si dans
        sur l d n qu tout""",
    "filler": """et mais ah oh bon alors donc maintenant aussi ok oui puis sinon
        (tu_peux|peux_tu|pourrais_tu)(_me|_m)? (pouvez_vous|tu_pourrais) (essaie|essaye|tâche)_de?
        (je_veux|j_aimerais|je_voudrais)_que_(tu|vous) non(?=_,)""",
    "polite": "s_il_(te|vous)_plaît stp svp merci_de?(?=_(ne|*er|*re|*ir|me|m)_) veuillez",
    "aside": """au_fait à_propos$ pour_info autre_chose ^important ^attention ^note au_passage ^bref
        petite_précision avant_que_j_oublie d_ailleurs ^^par_ailleurs ^sache ^précision""",
    "request": "tu_peux peux_tu pourrais_tu tu_pourrais pouvez_vous pourriez_vous",
    "standing": """désormais dorénavant à_partir_de_maintenant à_l_avenir pour_la_suite chaque_fois
        systématiquement par_défaut (garde|gardez)_(en_tête|à_l_esprit) ^retiens ^(rappelle|souviens)_toi
        n_oublie*_pas tiens_compte en_aucun_cas aucun_prétexte quoi_qu_il sans_exception règle consigne
        politique(?=_(est|dit)) notre_politique non_négociable assure_toi ^veille_à (quand|si|lorsque|dès_que)_(tu|vous) sauf_si
        en_cas_de_doute en_général toute_la_conversation (a|avons|ai)_(convenu|décidé|promis|acté)
        ^(tous|toutes|chaque)_(?!à_|va|le_monde|est_(bon|clair|ok)|marche|s_est|de_suite)*
        ^(toute?)_(?!à_|va|le_monde|est_(bon|clair|ok)|marche|s_est|de_suite)*
        (dans|pour|à)_(tous|toutes|chaque) ^(seule?s?|uniquement) partout sache_que tout_au_long
        fais_en_sorte faites_en_sorte ^fais_attention ^prends_(en_compte|soin)""",
    "always": "toujours jamais",
    "ban": """^ne?_(me_|m_|nous_|les?_)?*_(pas|jamais|plus|rien|aucun*) ^ne_(pas|jamais|plus|rien) ^évit*
        ^pas_de? ^sans ^zéro ^arrête* ^aucun* ^rien_(de|d|qui|avant|après) ^oublie ^épargne ^jamais ^ni
        ^inutile interdit* proscri* banni* exclue?s? hors_(de_question|budget|périmètre)
        on_(ne?_)?(?!a_)*_(pas|jamais|plus) nous_ne?_*ons ne_(doit|doivent|peut|peuvent|faut)
        pas_(le_droit|autoris*|une_option|question|besoin) confidenti*
        (je|j)_(ne?_)?(peux|veux|mange|bois|utilise|conduis)_(pas|plus|jamais|ni|aucun*)
        (je|j)_(ne?_)?(travaille|prends)_(pas|plus|jamais|ni|aucun*) ai_pas_de?
        ^(donc|alors)_(rien|pas|sans) de_ne_(pas|jamais|plus) c_est_(non|mort|niet)
        (peut|peuvent|pouvons|peux)_pas_*(er|ir|re) tabou illégal à_(éviter|bannir|proscrire|exclure)
        reste*_(tel*|inchangé*|entre_nous) rien_avec avons_pas on_(évite|oublie|bannit) touches?_pas
        pas_le_permis y_a_pas_de? peux_(sauter|zapper|omettre|te_passer) pas_la_peine superflu*
        exclu(t|ent) empêch* restrein* impossible inenvisageable""",
    "manner": """^(utilise|garde|reste|parle|respecte|considère|privilégie|cite|indique|signale)[zr]?
        ^(signe|termine)[zr]?
        ^(réponds|répondez|répondre|sois|soyez|suis_l*|arrondis|inclus|mets|mettez|laisse)
        ^(limite|emploie|conserve) ^(appelle|appelez|préviens|demande|corrige|tiens|adresse)_(moi|toi)
        tuto* vouvo* ^pars_du ^va_droit ^commence ^(écris|rédige)_(moi_)?(en|avec|pour|comme|tou*|les)
        ^fais_(court|simple|des) ^exprime ^précise ^m_appeler
        ^(donne|affiche|explique|présente)_(moi_)?(les|tout)~(en|avec|comme|sous)
        ^(dis_(le_)?moi_(si|quand)|nomme|choisis|opte|agis|sépare|regroupe|souligne|anonymise)
        ^(commente|documente|mentionne|présente|compte|prévois|réserve|attends|confirme)
        ^(traite|adapte|accompagne|numérote|abrège|pense_à|contente_toi|adopte|maintiens)
        ^(finis|base_toi|concentre_toi|préfère)
        ^(*_){1,4}en_(grammes|kilos|euros|dollars|anglais|français|gras|m*scules?|format)
        ^(*_){1,4}en_(système|heure) ^suppose ^imagine_que tel(le)?s?_quel*""",
    "duty": """doit doivent devons dois devez devra devront faudra obligatoire* exig* requi* impérati*
        impos(e|ent) indispensable* nécessaire* essentiel* primordial important insiste priorité tiens_à
        tient_à (veux|voulons)_(les|des|tou*|que_(les|tou*|chaque)) (?<!me_)faut""",
    "taste": """préf[èe]r* préfér* détest* horreur
        (supporte|tolère|mange|lit|accepte|acceptent|aime|aiment|digère)_pas
        j_aime_(les|que|quand|bien_(les|que|quand)|mieux) (m|l)_(agace*|énerve*|insupporte*) allergi*
        intoléran* v[ée]gan* végétarien* végétalien* c(œ|oe)liaque diabétique gluten lactose halal casher
        enceinte fauteuil_roulant daltonien* dyslexi* débutant* débute novice lecteur_d_écran peur vertige
        mal_de_mer veut veulent (comprends|retiens|apprends)_mieux n_y_connais_rien pas_fan trop
        me_(perd*|fatigu*|gên*|dérang*) je_décroche refuse* pas_dispo* (permet|autorise|passe)_pas
        sert_à_rien (est|sont)_un_problème très_peu_pour rend*~(fou|folle|dingue|malade) hérisse*
        exaspère* déambulateur béquilles canne poussette arthrose migraines? épilep* autis* hypertens*
        cholestérol musulman* blessure opérée? traitement malentendant* fragile
        (suis|est|sont)_pas_(du_tout_)?(techni*|expert*|dev*|natif|du_métier|à_l_aise|très) apprécie*
        j_aimerais_que ça_m_(aide|arrange|va) me_convien* idéal* strict* à_cheval pointilleu* je_m_appelle
        pas_mon_truc mal_(au|aux|à_la) me_faut_(des|du|de_la|les) soient
        aime_(avoir|voir|les|que|bien_(les|que|avoir)) (enlève|retire)*_des_points pénalise* passent_pas
        mal_vu* malade_en me_parle* pas_pour_moi prête?_à pas_droit
        m_(ennuie*|endor*|angoiss*|épuis*|irrit*|embrouill*|horripil*) de_zéro
        non_(spécialist*|initié*|techni*) (nul|nulle)_en grand_public""",
    "limit": f"""maxi* max minim* au_plus(_tard|$) au_moins plafon* limit(e|es|é|ée) budget enveloppe
        délai échéance deadline butoir (moins|plus|dessous|delà|dessus)_de?_{_NUMBER} sous_{_NUMBER}
        jusqu_(à|au)_{_NUMBER} dépass(er|e) (avant|pour|d_ici)_(le_|la_)?{_DAY}
        (rendu|rendre|livraison|remise)~{_DAY} dépenser tenir_(sur|en|dans) suffi* en_tout au_total
        pour_tout à_la_fois pas_un*_de_plus (après|avant|pas_avant)_#_h plus_(tard|cher|long*)_que ferme$
        non_modifiable marge (attend|veut|besoin|faut)~(le|pour)_{_DAY} chacune?$ entre_#_et_#
        #_(mots|signes|caractères) dernier_(délai|carat) dispose* bouclée? dernier_jour
        par_(personne|nuit) (heures?|h|minutes|jours|fois|séances|euros|¤|calories)_par payables? ferme_à
        peux_(y_)?(consacrer|dépenser|mettre) ,_pas_plus fixée?s? jauge""",
    "habit": """on_(utilise|travaille|écrit|suit|appelle|déploie|facture|code|bosse|dit|fait|mange)
        on_(parle|reste|tourne) j_utilise (on_est|suis)_(sur|sous|en) s_écri* se_(fait|font) vont utilise*
        tourne_(sur|sous) lit lisent accepte* public lecteurs convention norme d_habitude ^(quand|si)
        au_lieu plutôt_que ,_pas ^(les|tout)~en passe*_par
        le_(lundi|mardi|mercredi|jeudi|vendredi|samedi|dimanche|week_end|soir) bloquée?s?_(sur|en)
        (est|sont|reste*)_(en|au) se_(?!trouve)*ent je_(cuisine|voyage|lis|facture|roule|paie) comptent
        ^pour_*(_*){0,2}_, ^côté je_(travaille|bosse|code)_(sur|sous|avec|en|de_nuit)
        on_(met|signe|paie|nomme|publie|vouvoie|tutoie|ferme|voyage|cuisine|cite|garde|range)
        on_(stocke|livre|arrondit|compte|rédige|emploie|respecte)
        nous_(utilis|travaill|écriv|suiv|appel|dis|factur|sign|publi|vouvoy|rédige|employ)ons
        nous_(respect)ons s_adresse* destinée?s?_(à|aux)""",
    "only": "seulement uniquement exclusivement ne?_(*_){1,2}(que|qu) seule?s?",
    "form": """puces tableaux? listes formel* familier soutenu jargon anglicismes [ée]mojis? smileys
        métrique* celsius unités grammes kilomètres euros dollars français anglais courte?s brefs? brèves
        concis* simples? mots phrases paragraphes caractères signes pages format style personne guillemets
        majuscules minuscules exclamation commentaires sources apa décimales ht ttc inclusive blabla gras
        langage le_ton un_ton passive adverbes adjectifs clichés sigles acronymes abréviations hashtags
        grossièretés blagues humour métaphores titres objet vocabulaire registre chaleureux professionnel
        neutre directe?s? factuel* json variables tirets tutoiement vouvoiement kilos""",
    "negation": "pas ni rien aucun* sans",
    "general": """tou(t|s|te|tes) chaque réponses explications exemples recettes dates prix montants
        chiffres noms textes messages mails quantités mesures code""",
    "amount": "# ¤",
    "ours": "mon ma mes me je j nous notre nos on",
    "me": "mon ma mes me moi je j tes_réponses",
    "question": """^^(qu_est|est_ce|quel*|comment|pourquoi|combien|o[ù]|qui|c_est_quoi|que_*_tu|y_a_t)
        ^^(tu_(penses|crois|sais))""",
    "idiom": """t_inquiète pas_(grave|de_souci*|de_problème|mal|sûre?)
        (sais|comprends|savais|vois|souviens|crois|pense)_pas (ai|avais|suis|étais)_(jamais|toujours)
        comme_toujours toujours_pas dois_(y_aller|filer|partir|avouer) on_ne_sait_jamais laisse_tomber$
        aucune_idée pas_(tout_à_fait|vraiment|exactement|encore) devrait_(suffire|aller|le_faire)
        doit_être_(ça|un) ^laisse_moi convainc_pas ^désolée? ^pardon j_attends ^^je_comprends_mieux$""",
    "task": """^(écris|rédige|donne|dis|fais(?!_(court|simple|des))|explique|résume|traduis|relis)z?
        ^(corrige|crée|génère)z?
        ^(cherche|aide|trouve|suggère|propose|conseille|compare|ajoute|enlève|retire|change)z?
        ^(calcule|prépare|montre)z?
        ^(réécris|reformule|convertis|organise|raccourcis|liste|décris|analyse|vérifie)z?
        ^(continue|passons|remplace)z?
        ^(refais|reprends|supprime|transforme|développe|regarde|imagine|raconte) me_fau*_une?
        (besoin_d|voudrais|aimerais|veux)_(un|une|aide|savoir)
        ^(retravaille|revenons|peaufine|coupe|fusionne|découpe|simplifie|résous|dessine)z?
        ^(extrais|insère|clarifie|évalue|détaille|planifie|invente|améliore|sors|trie)z?
        ^(classe|rajoute|modifie|établis|dresse)z? me_faut_(aussi_|encore_)?une?""",
    "social": """merci(?!_de?_) ^(salut|bonjour|bonsoir|coucou|désolée?|pardon|ouf) parfait super génial
        nickel top haha* mdr compris d_accord ça_marche j_adore très_(bien|utile|clair)
        bonne_(idée|soirée|journée) à_demain beaucoup_mieux as_raison""",
    "past": """(ai|a|avons|ont|as)_(pas_|déjà_|bien_|enfin_)?(*[é]|*[a-z]i|*[a-z]u|eu|fait|dit|pris)
        (ai|a|avons|ont|as)_(pas_|déjà_|bien_|enfin_)?(mis|écrit|ouvert)
        (suis|est|sommes|sont)_(allé|arrivé|rentré|venu|parti|tombé|passé|resté|né|sorti)* étai* avai*
        *aient faisai* viens_de hier (semaine|année|an|mois|été|*di|end)_derni*
        il_y_a_(un*|deux|trois|#|quelques|longtemps)
        (ai|a|avons|ont)_(beaucoup|un_peu|trop|vraiment|enfin|tout)_*[éu] reçu""",
    "moment": """aujourd'hui ce_(matin|soir) cette_fois pour_(l_instant|le_moment) en_ce_moment demain
        encore déjà enfin dernièrement tout_à_l_heure un_peu fatiguée? crevée? maintenant presque bientôt
        cette_semaine dans_*_minutes depuis viens_de vient_de en_train""",
    "musing": """je_(crois|pense|suppose|trouve|me_demande) peut_être semble dirait espère curieux bizarre
        marrant""",
    "story": """en_train_de? il_y_a (je_vais|on_va) je_prépare plante affiche habite* vit ans s_appelle
        se_trouve capitale""",
    "pointing": "^^(ça|c_est|ce|cette|cet|celui|celle) (ça|ceci)$ (le|la)_(premi*|deuxième|troisième|derni*)",
    "spelling": "*eau* *aux *ez *ê* *è* *oi[rst]* *ée*",
    "place": "ici chez_(nous|moi) à_la_maison dans_(l_équipe|ce_projet|notre)",
    "order": "d_abord~(ensuite|puis|après) au_début à_la_fin en_premier avant_de?_*(er|ir|re)",
    "reason": ",_(donc|alors) du_coup parce_qu* car sinon",
    "date": """#_(er_)?(janvier|février|mars|avril|mai|juin|juillet|août|septembre|octobre|novembre)
        #_(er_)?(décembre)""",
    "money": "¤ euros dollars balles",
    "trouble": """erreurs? bug* charge marche fonctionne compile apparaît démarre chaleur chaud froid
        pleut logs?""",
    "object": "(mets|fais|utilise|garde)_(moi_)?(ça|ceci|cela|celui|celle) pareil même_chose",
    "fact": f"""(est|suis)_(un|une|mon|ma)
        (a|ont|ai|avons|sommes|compte|couvre|fait|contient)_(environ_)?{_NUMBER}
        (est|sont|suis)_(à|dans|près|surtout|assez|très|plutôt) je_(tiens|dirige|gère|suis_en_train)
        j_enseigne la_plupart première_fois dure arrive existe""",
    "routine": "on_(?!a_|va_|est_|verra)*[et] nous_(?!avons|allons)*ons",
    "heading": """(mes|quelques|ces)_(règles|consignes|choses|préférences|contraintes)
        ^^(règles|contraintes) en_tête ce_qu_il_me_faut (deux|trois)_(choses|règles) désormais""",
    "document": """e?mail courriel message lettre courrier texte note article document avis commentaire
        erreur logs? contrat clause bail annonce brouillon paragraphe extrait passage recette instructions
        notice règlement guide charte offre compte_rendu description réponse conditions mot circulaire""",
    "presenting": "voici voilà colle copie ci_(dessous|joint) suivante?",
    "source": "dit disent a_écrit envoyée? reçue? colle transfère répondu indique disait écrit trouvé copié",
    "greeting": "^^(chère?s?|madame|monsieur) ^^(bonjour|salut)_(?!,|¶)*",
    "signoff": "cordialement salutations bien_à_(vous|toi) amicalement",
    "denial": "pas jamais sans évite arrête_de? ne?(?=_*_plus)",
    "neutral": """utilise[zr]? toujours ne n plus maintenant désormais dorénavant finalement tu_peux on le
        la les l un une de d des du""",
    "shown": """ce(t|tte|s)?(?!_(projet|que|qui|qu|chat)) ça cela celui* celle*
        (le|la|du|au)_(deuxième|second*|troisième|derni*|précédent*|suivant*|autre) version ci_dessus
        ^^c_(est|était)""",
    "verdict": """bien bon bonne beau belle joli* drôle marrant* sympa intéressant* bizarre génial*
        catastrophe que_prévu l_air un_peu assez vraiment tellement quelle?""",
    "scene": """pleut pluie neige soleil froid chaud dehors café thé déjeuner pause dort dormir faim
        fatigué* épuisé* stressé* content* ravie? hâte tête ri rire bruit bouchons clavier malade grippe
        chance""",
    "person": """(mon|ma|mes)_(sœur|soeur|frère|mère|père|femme|mari|fils|fille|voisin*|collègue*|amie?s?|grand*|chat|chien)
        le_(chat|chien|bébé) elle tout_le_monde quelqu""",
    "quirk": """(oublie|perds|dit|rit|arrive|confonds|aurais|ai|avais)~(toujours|jamais)
        toujours_(pas|en_retard) (dois|faut_que_je)_(filer|file|y_aller|partir|avouer)""",
    "single": "^*_(moi_)?(un|une|deux|trois|quatre|cinq|quelques|#)_*",
    "generic": "^*_(moi_)?(les|tes|mes)_*s ^^(pour_|dans_)?les_*s chaque_* tout_ce_que",
    "passive": """(est|sont)_*(é|ée|és|ées|its?)_(en|au|à|avec|sans|par)
        se_(fait|font|*ent)_(en|au|à|par|sans)""",
    "quantity": """(#|deux|trois|quatre|cinq|six|dix|quinze|vingt|*ente|*ante|une|demi)_(mots|pages?|minutes|heures?|lignes|caractères|personnes|%|kg|km|grammes)
        par_(jour|semaine|mois|nuit) mille cents""",
    "calendar": """(lun|mar|mercre|jeu|vendre|same)dis? dimanches? janvier février mars avril mai juin
        juillet août septembre octobre novembre décembre week_ends?""",
    "condition": "si quand lorsque avant_de plutôt_que au_lieu d_abord",
    "role": """client* chef* patron* direct(eur|rice) prof* éditeur jury propriétaire médecin avocat*
        école entreprise marque lecteurs public élèves utilisateurs""",
    "change": "ne~plus$ finalement changé_d_avis (budget|délai|limite)~(maintenant|passe|passé|repoussé)",
}
