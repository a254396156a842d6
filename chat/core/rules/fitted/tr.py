"""Written by `python -m bench.fit_rules` from tr.txt. Do not edit."""

WEIGHTS = {
    -3.8: """=moment =quirk""",
    -2.4: """=past""",
    -2.2: """=always =pointing =shown""",
    -2.0: """-ir =insisted =single =social =verdict""",
    -1.6: """=musing =trouble bir""",
    -1.4: """=story""",
    -1.2: """-ım¶ =aside""",
    -1.0: """-te =change =person =source geti- §-u""",
    -0.8: """-di -ha -i¶ -ki -m¶ -mşum -ru -ım =idiom =object =scene alet- aletleri_asla asla_geri geri
        geri_getirmez getir- getirmez hatı- hatır- iki komşu- komşum §-an §_komşum üç""",
    -0.6: """-aha -ay -dü -elim -lim¶ -ne -ner -nu -oru -ti -tık -çbir -çin -ü¶ -ış -şum -ş¶ =greeting
        aletl- aletleri ama artık_hatırlamıyorum beti- bira- bu daha dene- denem- devri-
        getirmez_¶ hiçb- komş- komşum_aletleri ne raka- rakam- topl- yeri- §-ha §-k §-me §-te §-ye
        §_daha §_iki""",
    -0.4: """-'nin -0¶ -ade -adır -afta -aki -aman -anya -anı -apla¶ -ar¶ -arım¶ -ayıt -azım -bi -bir
        -bi¶ -ci -doru -dı -ek -eldi -elim¶ -eme -eme¶ -enin -ep -eyi -eşim -fta -gibi¶ -ibi -ibi¶
        -imde -inci -ine -ir¶ -işte -ktü¶ -kısa¶ -lanı -lde -ldi -lim -lıma -mdan -mde -mı -mış
        -nci -neme -ner¶ -nin -nra -nsan -nya -onda -onu -or¶ -oy -oy¶ -ps -rada -ram -rda -rine
        -rmez -rmez¶ -rtte -rtık -rup -rım¶ -san -sa¶ -sler -sta -sız -ta¶ -tte -tti -tü¶ -up
        -urdu¶ -var¶ -yayı -yi -yisi -yor -yor¶ -y¶ -yıt -zım -öktü -öktü¶ -ündü -ütun -üyor¶ -ık
        -ıma -ımı -ısa -ısa¶ -ıt -ıyor -şlar -şte 0_alıyorum 0_satırda 0_¶ =neutral =only
        =standing aklıma aklıma_daha alıyorum alıyorum_¶ ama_¶ artı- artık asla atarı- atarım
        atarım_¶ bana_üç başl- başla- ben ben_yatıyorum betik_0 betimle betimle_¶ bir_kampanya
        bir_sütun biraz biraz- birazdan birazdan_atarım biri bitir- bitiremiyor bitiremiyor_¶
        boya- boyam- boyamayı boyamayı_düşünüyoruz bütçe daha_iyisi daha_kısa deneme deneme_¶
        devr- devrimi'nin devrimi'nin_nedenlerini doma- domat- domatesler domatesler_sonunda
        duramıyorum_¶ dörtt- dörtte_uğrayacak düşü- düşünüyoruz düşünüyoruz_¶ fran- frans- fransız
        fransız_devrimi'nin geld- geldi gelmiyor geç_kalır gibi_¶ gidiy- gidiyor_¶ gire- girerken
        girerken_meyhaneyi girişte gitt- grup_içeri görü- görün- görünüyor_¶ gözl- gözle- gözlerim
        gözlerim_kapanıyor hafta hali- halin- hatırlamıyorum hatırlamıyorum_¶ heye-
        heyecandan_yerimde hiçbi- hiçbir iki_planı ikin- ikinc- ikinci ilgi- insa- insan
        insan_hiçbir iyisi içeri_girerken için için_bir kamp- kampa- kampanya kampanya_üzerinde
        kapa- kapanıyor karde- kardeşim_her kayı- kayıt kayıt_numarası konuştuklarımızı
        konuştuklarımızı_özetle kori- korid- koridoru koridoru_boyamayı kork- korkt- korktuğumdan
        koy_¶ kuruy- kuruyor_¶ kısa kısa_¶ kıza- kızar- kızarıyor list- meyh- meyha-
        meyhaneyi_betimle nede- neden- nedenlerini nedenlerini_say numarası numarası_ops ops ops_0
        otur- oturdu oturdu_¶ oyun- plan- planı planı_yan rakamları sahibi_dörtte sall- salo-
        salon- salonda salonda_çadır sanda- sandalyelerden_biri satı- satır- satırda_çöktü say
        say_¶ seçeneğiyle sloga- slogan_öner sonun- sonunda sonunda_kızarıyor sütu- sütun
        sütun_ekle sıra- tabl- tarihleri tarihleri_için taşl- taşla- taşlar taşlar_yerine topla-
        uğra- vade vade_tarihleri var var_¶ yan yan_yana yana_koy yanl- yanlı- yapıy- yatı- yatıy-
        yatıyorum yatıyorum_¶ yerim- yerimde_duramıyorum yerin- yerine zaman zaman_geç
        zaman_öğrenmeyi §-am §-ar §-bı §-cü §-da §-e §-en §-eş §-ir §-ki §-la §-nu §-on §-ru §-up
        §-ık §-ız §-ş §_aklıma §_artık §_ben §_betik §_deneme §_domatesler §_fransız §_girişte
        §_grup §_gözlerim §_insan §_kayıt §_koridoru §_rakamları §_taşlar §_vade §_üçüncü çadır
        çadır_kuruyor çalışıyoruz çalışıyoruz_¶ çocu- çocuk- çocuklar_salonda çökt- çöktü çöktü_¶
        öğrenmeyi_bitiremiyor üzeri- üzerinde üzerinde_çalışıyoruz üç_slogan şimdiye_kadar""",
    0.4: """-'ta -aat -alar -alık -alın -ana -anır -ap -ara -asal -avla -be -ce -cir -dan -da¶ -dde
        -devu -du -dını -eket -emi -erde -ere -erme -erme¶ -et -eye -e¶ -eç¶ -eğil¶ -hçe -il¶
        -inin -ipt -iter -iven -iyim¶ -ize -iğ -jisi -ket -kça -lan -lar -ldu -lere -li¶ -lum -lın
        -mam -mem¶ -mize -mlü -mur -mzum -na -nce -ncü -nem -nik -nlik -nnem -orum -ra -rden -ri
        -rim -riş -rma -rme -rme¶ -rsin -rtaj -rız -sal -stik -ta -taj -ter¶ -timi -tmem¶ -tsiz
        -tığa -uldu¶ -utlu -uğu -ver¶ -vi -vu -yle -yı -zim -ç¶ -öre -ümlü -ğil¶ -ğmur -ğu -ğır
        -ıkça -ına -ını -ır -ıyı -ığa 0_bin =routine @ acemiyim adıml- adını aler- alerj- alerjisi
        alerjisi_var alıntıları alışveriş_etmem annem_merdiven api ayırd- açıkça bahç- bahçe
        bahçe- balı- baş beş bilmi- bilmiyorum_¶ bin bin_lira bite- biter bitiyor bitiyor_¶
        bültene bültene_siyaset ceva- cuma daha_iyi daki- dağıtıyor dağıtıyor_¶ ders ders_kısa
        dikka- dikkatimi dikkatimi_dağıtıyor dokt- doku- dond- dondu- ediyor_¶ etmem_¶ fıst-
        fıstı- fıstığa fıstığa_alerjisi gidec- girm- girme- girmez girmez_¶ günl- günle- güve-
        güven- güvenlik güvenlik_onayından harek- hareket hareket_yapmıyorum hazir- hitap ilaç
        ilaç_kullanılmıyor ile ile_yaz ingi- istat- istatistik iyi_öğreniyorum için_yazılan işle-
        kadar_donduruldu kald- kaldı- kalın kalın_yazı kilo- kimyasal_ilaç kodu kodu_typescript
        koyma- kullanılmıyor kullanılmıyor_¶ kütü- kütüp- kütüphaneler kütüphaneler_güvenlik
        kızım- kızımın kızımın_fıstığa lira mara- maran- marketlerden masal- masallar merd- merdi-
        merdiven mide- midem- mutlu_sonla okum- okuma- olduğu_gibi olmadığında onay-
        onayından_geçiyor onda- oğlu- oğlum_için para- paras- rand- röpor- röportaj_alıntıları
        saat saat_ayırabiliyorum saati- saatl- satm- sayfa- siya- siyaset siyaset_girmez sonl-
        sonla_biter sula- sulan- sulanır sulanır_¶ suyuyla söyl- sürüme_kadar sına- sınav-
        sınavla_bitiyor tamamen tekn- teknik tuzu type- types- typescript_ile ve ve_moral ver
        ver_¶ yapm- yapmıyorum yarım yasa- yasak- yasakladı yasakladı_¶ yazı yazı_dikkatimi yazıl-
        yazılan_masallar yağm- yağmu- yağmur yağmur_suyuyla yaşı- yemiyor_¶ yeni_kütüphaneler yok
        yoru- yumu- zinci- zincir zincir_marketlerden zoru- zorun- §-aj §-at §-be §-in §-j §-lü
        §-r §-vi §-ya §-z §-çe §_annem §_api §_bahçe §_bahçede §_biz §_emin §_kalın §_oğlum
        §_zincir §_çalışmaya çiğ çözü- çözüm- çözümlü çözümlü_örneklerle çıka- ödem- ödeme-
        ödemeyi ödüyo- önce- öncey- önceye önceye_hiçbir öner- önerm- önerme_¶ örneklerle
        örneklerle_daha övgüyü öğreniyorum öğreniyorum_¶ üstü_hareket üçüncü""",
    0.6: """-ak -al -anır¶ -at -azı -aş -eler -em¶ -erim -erle -eş -ik -imi -ira -la -lara -ldu¶ -le¶
        -li -lik -l¶ -lü -ma¶ -nda -ndan -nır -nır¶ -ota -pi -rle -rüme -siz -ter -uldu -uma -ur
        -uyla -yla -ze -ça -öyle¶ -üme -ır¶ =polite adım- api_üçüncü bahçe_yağmur bana bilm-
        bilmiyorum da deği- değil_¶ dikk- dokun- donduruldu donduruldu_¶ ediy- ediyo- ediyor gide-
        konu- mutl- nota nota_okumayı okumayı okumayı_bilmiyorum suyu- suyuy- suyuyla_sulanır
        söyle söyle_¶ sürüm- sürüme uygu- yazı- yerl- yerle- §-ce §-cı §-em §-i §-iz §-pi çıkam-
        örne- örnek- üçüncü_sürüme""",
    0.8: """-cı -erim¶ -er¶ -eğil -il -leri -ma -me -mi -n¶ -yle¶ -öyle -ğil -ın =me ayır- değil kull-
        kulla- sürü- §-er §-ın §_her""",
    1.0: """, -re -rim¶ -z¶ -ında 0 =duty =generic =limit =passive =place =role her §-ta""",
    1.2: """-arı -ları -rı =amount =condition =denial =document =form =habit =negation =ours =quantity""",
    1.4: """=manner =reason""",
    1.6: """-er -iz -le""",
    1.8: """=calendar""",
    2.2: """=ban""",
    2.4: """=general =money""",
    2.6: """=taste""",
    2.8: """=date""",
}
