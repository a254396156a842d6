"""Written by `python -m bench.fit_rules` from ar.txt. Do not edit."""

WEIGHTS = {
    -3.2: """=quirk""",
    -2.8: """=moment""",
    -2.2: """=pointing""",
    -2.0: """=past =shown =verdict""",
    -1.8: """=single =social""",
    -1.6: """=always =musing =story =trouble""",
    -1.4: """=insisted""",
    -1.2: """=change =scene""",
    -1.0: """=aside =idiom =source""",
    -0.8: """=object =presenting""",
    -0.6: """-ا¶ =greeting =person §-ع""",
    -0.4: """-ئمة -جموع -ختلف -ف¶ -ما -مة -موع -وع -يرة =neutral =task §-ة §-ح §-ر §-رح §-وع §_المجموع
        المجموع ايفل في للمورد_¶ مختل- مختلف هذا""",
    0.4: """-ات¶ -ار -اعة -اكدا -ال¶ -املة -امي -بة -بة¶ -ت¶ -ذلك¶ -رات -سامي¶ -ك¶ -كدا -كن -لك -لك¶
        -مي -مي¶ -يبة -يبة¶ -ية¶ =order =ours =polite =routine § §-ات §-ت §-دي §-ني §_اذا §_عندي
        اذا_لم الاسع- الاسعار الاسعار_شاملة بالفصحى تكن ذلك_¶ شامل- شاملة شاملة_الضريبة فقل لا لم
        متاك- متاكد- متاكدا متاكدا_فقل يومي-""",
    0.6: """-اء -ني =me""",
    0.8: """-ات -ة¶ =duty =place =role §-ي""",
    1.0: """=amount =denial =negation""",
    1.2: """=condition =passive""",
    1.4: """=generic =manner =quantity =reason""",
    1.6: """=form =habit =limit""",
    1.8: """=ban =calendar =general""",
    2.0: """=money""",
    2.2: """=date =taste""",
}
