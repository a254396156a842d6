"""Written by `python -m bench.fit_rules` from pt.txt. Do not edit."""

WEIGHTS = {
    -3.2: """=quirk""",
    -2.6: """=moment""",
    -2.2: """=pointing""",
    -2.0: """=past =verdict""",
    -1.8: """=shown =single =social""",
    -1.6: """=musing =story =trouble""",
    -1.4: """=always =insisted""",
    -1.2: """=change""",
    -1.0: """=aside =idiom =scene =source""",
    -0.8: """-ma =object""",
    -0.6: """-e¶ -ou =neutral =person estão obra vizi- §-u""",
    -0.4: """-ado -ado¶ -bra -bra¶ -em -io¶ -nar¶ -nhos -obra¶ -onar¶ -ra -ra¶ -sta¶ -te¶ =greeting
        =task bate bate_¶ em_obra estã- estão_em obra_¶ os_vizinhos sem tota- total uma vizin-
        vizinhos vizinhos_estão §-e §-ou §-s §-ue §_meu""",
    0.4: """-ada -bia¶ -ca¶ -cho -da -echo -enho -go -ia -ia¶ -ica¶ -iro -nho -ora -os¶ -sica -sica¶
        -tica -ue -vião =document =me =ours =polite =request =routine aviã- avião básica da_por
        estad- estadística fora hech- hecho hecho_que que_sé tenh- §-da §-r §-ro §-ão §_chamar""",
    0.6: """-ho -ntes -s¶ -tes -ão -ão¶ =negation =order básic- da não por_hecho sé_estadística §_da""",
    0.8: """-es =duty =role de por""",
    1.0: """=amount =denial =generic =place §-o""",
    1.2: """=passive =quantity""",
    1.4: """=condition =habit =manner =reason""",
    1.6: """=ban =limit""",
    1.8: """=calendar =general""",
    2.0: """=form""",
    2.2: """=date =money""",
    2.4: """=taste""",
}
