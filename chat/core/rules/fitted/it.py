"""Written by `python -m bench.fit_rules` from it.txt. Do not edit."""

WEIGHTS = {
    -3.0: """=quirk""",
    -2.8: """=moment""",
    -2.2: """=pointing""",
    -2.0: """=verdict""",
    -1.8: """=past =shown =single =social =story""",
    -1.6: """=always =musing =trouble""",
    -1.4: """=insisted""",
    -1.2: """=change =source""",
    -1.0: """=aside =idiom =scene""",
    -0.8: """=object §-e""",
    -0.6: """-a¶ -na -na¶ -to =task""",
    -0.4: """-arei -ata -ato -ato¶ -ini -o¶ -rna -rna¶ -ta -to¶ -vato -vato¶ -za =greeting =person
        =presenting a_me arri- arriv- arrivato_¶ ci funzi- i_vicini il_totale mai me me_il
        non_torna ristr- sare- sarei sarei_mai torn- torna total- totale totale_non un una vici-
        vicini vicini_stanno""",
    0.4: """,_i -agli -agli¶ -are -eno -eno¶ -enti -er -gio¶ -gli¶ -ia -ima -li -ma -mami -mi -no¶ -oi
        -orno -rima -ro -sa -sco -zi =document =order =polite =routine chia- chiam- chiamami
        chiamami_gio conc- conclusione conclusione_, dett- detta- dettagli_¶ gio gio_¶ ho
        i_dettagli i_prezzi il inclu- inte- la_conclusione non pref- prefe- prez- prezzi prima §-i
        §-l §-mi §_chiamami §_prima""",
    0.6: """-ca -ica -nti -ono -ti =duty i""",
    0.8: """-i¶ -no =me =ours""",
    1.0: """=amount =denial =generic =place =role""",
    1.2: """=condition =passive =quantity""",
    1.4: """=reason""",
    1.6: """=limit =manner""",
    1.8: """=ban =form =habit""",
    2.0: """=calendar =general =money""",
    2.2: """=date""",
    2.4: """=taste""",
}
