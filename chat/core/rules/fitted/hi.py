"""Written by `python -m bench.fit_rules` from hi.txt. Do not edit."""

WEIGHTS = {
    -3.2: """=quirk""",
    -2.8: """=moment""",
    -2.2: """=pointing""",
    -2.0: """=past =shown""",
    -1.8: """=single =social =story =verdict""",
    -1.6: """=always =musing =trouble""",
    -1.4: """=insisted""",
    -1.2: """=change""",
    -1.0: """=aside =idiom =scene =source""",
    -0.8: """=object §-ी""",
    -0.6: """-री -हा =greeting =neutral =person =task रहा""",
    -0.4: """-खिरी -गा¶ -झाओ -झाओ¶ -यू -रहा¶ -हा¶ -िल -ेरा -ेरिस -ोटा -्यू =presenting §-भी §-री §-ल
        §-िल §-ैं §_आखिरी §_भी आखिर- आखिरी आता आते_हैं छोटा छोटा_करो नहीं_चल पेरिस पैराग्राफ_छोटा
        भी_नहीं में_है मेन्- हूं_¶""",
    0.4: """-ंटा -ंबर -कों -झे -ढाई -णों -त्रा -ना -बर -रणों -लो¶ -हकों -हीं -ाम -ार -ालो -ालो¶ -ीं
        -ुझे -ें -्रा =order =polite =routine §-झे §-से §-ाई §_पढाई §_मुझे §_से आधा आधा_घंटा आप
        कहते कहते_हैं को_हम ग्राम_में ग्राहकों घंटा चरणो- चरणों नंबर नंबर_डालो नहीं पढाई पढाई_के
        पर_नंबर मुझे रोज_आधा लिए_रोज से_चरणों हम""",
    0.6: """-ना¶ -ों =me ग्रा-""",
    0.8: """=duty =ours =role §-े के""",
    1.0: """=amount =generic =negation =place""",
    1.2: """=condition =form =passive =quantity""",
    1.4: """=limit =reason""",
    1.6: """=denial =general =habit =manner""",
    1.8: """=ban =calendar""",
    2.0: """=money""",
    2.2: """=date""",
    2.4: """=taste""",
}
