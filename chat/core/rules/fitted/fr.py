"""Written by `python -m bench.fit_rules` from fr.txt. Do not edit."""

WEIGHTS = {
    -3.2: """=quirk""",
    -2.8: """=moment""",
    -2.2: """=pointing""",
    -2.0: """=shown""",
    -1.8: """=single =social =verdict""",
    -1.6: """=always =musing =past =story""",
    -1.4: """=insisted =trouble""",
    -1.2: """=change =scene =source""",
    -1.0: """=aside""",
    -0.8: """=idiom =object =person""",
    -0.6: """-me -ns a la un §-a §-la §_la""",
    -0.4: """-ai -al -al¶ -bes¶ -effe¶ -e¶ -ins -ont -otal -otos -ouve -rbes -rbes¶ -tal -tal¶ -tos
        -uve -ux¶ -ve -é¶ -ême =greeting =presenting =task cheff- cheffe_¶ des en en_parlerai
        je_ne le_même les_photos ma_cheffe même même_total parl- parle- parlerai_à pas_le phot-
        photos photos_sont sont_superbes supe- super- superbes superbes_¶ tota- total total_¶
        travaux_¶ trou- trouv- trouve voisins""",
    0.4: """-as -che -ent -eo -ereo -es¶ -lle -luso -luso¶ -noix¶ -ntre¶ -nts -n¶ -oix -oix¶ -ras -reo
        -re¶ -rs -so -so¶ -tre¶ -uis -uso -uso¶ =document =order =polite =routine aere- aereo
        aereo_è ai allergique allergique_aux aux aux_noix déco- déconcentre_¶ escl- esclu-
        escluso_¶ je_suis l_aereo noix_¶ quan- suis suis_allergique §-e §-le §_l §_le è_escluso""",
    0.6: """-ix -o¶ =duty =me =ours =role alle- aller- l le noix pas §-l""",
    0.8: """, -s¶ =negation""",
    1.0: """=denial =generic =place""",
    1.2: """=amount =passive =quantity""",
    1.4: """=condition =manner =reason""",
    1.6: """=limit""",
    1.8: """=ban =calendar =form =habit""",
    2.2: """=date =general =money""",
    2.6: """=taste""",
}
