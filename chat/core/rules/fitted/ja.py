"""Written by `python -m bench.fit_rules` from ja.txt. Do not edit."""

WEIGHTS = {
    -3.0: """=moment =quirk""",
    -2.4: """=pointing""",
    -2.0: """=past =shown""",
    -1.8: """=musing =single =social =verdict""",
    -1.6: """=always =story =trouble""",
    -1.4: """=insisted""",
    -1.2: """=aside =change""",
    -1.0: """=idiom =scene =source し""",
    -0.8: """=object""",
    -0.6: """=person =task が_合 し_て 合 計_が""",
    -0.4: """=greeting =presenting §_こ §_合 §_外 ¶ い こ つ て
        て_¶ は_土 り_で リ 合_い 合_計 土 土_砂 場 外 外_は 短 砂 砂_降 計
        降 降_り""",
    0.4: """=me =negation =neutral =order =routine §_ナ §_家
        §_電 あ_り け さ と_呼 に_オ の_は の_ほ ほ る る_の ん ア_レ オ
        オ_ー キ_と ギ ギ_ー ッ_ツ ツ ナ ナ_ッ ブ ブ_ン ル_ギ レ レ_ル ン_が
        ー_が ー_ブ 分 十 呼_ん 好 家 家_に 手 車""",
    0.6: """=document =ours が_あ で_す ン""",
    0.8: """=duty =polite =role""",
    1.0: """=amount =place で は""",
    1.2: """=condition =denial =passive =quantity""",
    1.4: """=generic =reason""",
    1.6: """=general =habit =manner""",
    1.8: """=ban =calendar =form =limit""",
    2.0: """=money""",
    2.2: """=date""",
    2.4: """=taste""",
}
