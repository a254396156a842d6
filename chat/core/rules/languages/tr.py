"""Turkish."""

CUES = {
    "common": """bir ve bu şu için ile de da mi mı mu ne ben benim bana biz sen çok ama gibi daha en var
        yok değil her olarak olsun kadar sonra önce lütfen sadece hep hem ya diye göre bile kendi tüm
        artık hiç""",
    "filler": "ve ama ha tamam peki şimdi evet hadi hayır",
    "polite": "lütfen rica_etsem",
    "aside": """bu_arada ^bir_de ^^ayrıca ^not ^önemli bilgin_olsun unutmadan haberin_olsun ^neyse
        ^baştan_söyle* şunu_da_(söyle|belirt|ekle)*""",
    "request": "*r_m[ıiuü]s[ıiuü]n*",
    "standing": """bundan_(sonra|böyle) şu_andan_itibaren artık her_(seferinde|defasında) varsayılan*
        unutma* aklında hiçbir_(şekilde|koşulda) kesinlikle istisnasız kural* politika* dikkat_et*
        *(ırken|irken|arken|erken)~*(ma|me) (değilsen|*(rsan|rsen|ığında|iğinde)) boyunca""",
    "always": "her_zaman daima hep asla sakın hiçbir_zaman mutlaka",
    "ban": """(?!ama|deneme|açıklama|uygulama)*(ma|me|mayın|meyin|masın|mesin|mayalım|meyelim)$ kaçın*
        yasak* uzak_dur* *m[ıiuü]yoruz *(mamalı|memeli)*
        (istemiyorum|yemiyorum|içmiyorum|kullanmıyorum|yemem|içmem) gerek_yok *[ıi]m_yok olmaz söz_konusu
        gizli *(maz|mez)$ atla *(mayacak|meyecek)(sın|sin)?$ *(mayız|meyiz|mam|mem)$
        *[ae]m[ae](m|yız|yiz|z)$ seçenek_değil yok$ dışında_tut* donduruldu""",
    "manner": """(kullan|tut|yanıtla|cevapla|konuş|ol|belirt|yuvarla|uy|kal|varsay|de)(ın|in|un|alım)?$
        (seslen|sor|koru)(ın|in|un|alım)?$ hitap_e* cevap_ver* tercih_et *(sın|sin|sun|sün)$
        (olarak|dille|dilde|halinde|cinsinden|türkçe)_(yaz|ver|göster)*
        (uyar|numaralandır|ayarla|başla|bitir|koy|işaretle|sırala|bırak|kaçın|geç|davran|say)$ itiraz_et
        göre~(yaz|ver|yap|hazırla)$
        (şeklinde|biçiminde|formatında|dahil|hariç|*l[ae]|ile|madde)_(yaz|ver|göster|anlat)$
        *[ae]bilirsin$""",
    "duty": """*(malı|meli)(dır|dir|yız|yiz|yım|yim|sın|sin)? zorunda* zorunlu* şart* gerek* lazım önemli
        öncelik* istiyor""",
    "taste": """tercih* nefret sevm[ie]* hoşlanm* seviyorum severim sever alerji* intolerans* vegan*
        vejetaryen* çölyak* diyabet* şeker_hasta* gl[uü]ten* laktoz* helal hamile* tekerlekli renk_körü*
        disleksi* yeni_başl* acemi* kork* rahatsız dokunuyor yemiyor yemez okumuyor katlanam* kaybol*
        izin_verm* müsait_değil* *[ae]m[ıi]yor fazla_(uzun|geliyor) kafam* daha_iyi_anl* göre_değil solak*
        süt_ürün* fıstık* fındık* domuz alkol* kafein* et acı merdiven* titiz* tahammül* hassas*
        daha_(iyi|kolay|rahat)_(öğren*|anlı*|oku*) daha_anlaşılır işime_gel* sakat* *m[ae]y[ıi]_bilmiyorum
        yasakladı istiyorum$ teker_teker mide* *(dan|den|tan|ten)_(daha_)?önemli gıcık sinir*""",
    "limit": """en_(fazla|çok|az|geç) maksimum minimum azami sınır* limit* bütçe* son_(tarih*|gün*)
        teslim* tavan geçme* aşma* altında *(ya|ye|na|ne|'a|'e)_kadar sığ* yeter* toplam* kişi_başı* günde
        haftada fazlası ayır(dığım*|dık|dım|abil*) aşar üstüne üstünde
        *(dan|den|tan|ten)_(uzun|fazla|pahalı|geç|önce) son_başvuru
        (sınav|düğün|savunma|lansman|taşınma|yarış)*_# vade* yetiş* doluyum kişilik""",
    "habit": """*[ıiuü]yoruz *[ıiuü]r[ıiuü]z kullanıyor* okur okuyor kabul_e* hedef_kitle* standart*
        genelde genellikle yerine *[ıiuü]l[ıiuü]r$ günleri sonları akşamları""",
    "only": "sadece yalnızca yalnız",
    "form": """madde* tablo* ton* resmi samimi jargon* argo emoji* metrik santigrat birim* gram*
        kilometre* lira* tl euro dolar* türkçe ingilizce kısa sade basit kelime* cümle* paragraf*
        karakter* sayfa* satır* format* biçim* üslu* ünlem* kaynak* kdv dil dille terim* dipnot* kaynakça*
        ondalık virgül* nokta küfür* kısaltma* başlıklar* numaralı harf* yazım typescript javascript
        python parantez*""",
    "negation": "değil* yok hiç* *m[ıiuü]yor*",
    "general": "tüm bütün her hepsi* *(ları|leri|larda|lerde|larını|lerini) cevaplar* yanıtlar*",
    "amount": "# ¤",
    "ours": "ben benim bana beni biz* *[ıiuü]m[ıiuü]z*",
    "me": "ben benim bana beni *yorum",
    "question": """m[ıiuü] m[ıiuü](s[ıiuü]n*|y[ıiuü][mz]|d[ıiuü]r) nasıl neden nedir hangi* kaç nere*
        sence niye""",
    "idiom": """merak_etme sorun_(değil|yok) boş_?ver bilmiyorum anlamadım anlamıyorum emin_değilim
        önemli_değil kusura_bakma her_zamanki fena_değil gitmem_lazım doğru_olamaz göremiyorum bulamıyorum
        bir_türlü""",
    "task": """(yaz|hazırla|açıkla|anlat|özetle|çevir|düzelt|oluştur|bul|öner)(ın|in|sana)?$
        (karşılaştır|ekle|çıkar|değiştir)(ın|in|sana)?$
        (hesapla|göster|listele|kısalt|ver|yap|söyle|incele|bak|sil|planla|geçelim)$
        (kontrol|yardım|devam)_et""",
    "social": """teşekkür* sağ_?ol* eyvallah ^(merhaba|selam|günaydın|pardon) harika süper mükemmel
        anladım mantıklı haha* çok_(iyi|güzel) eline_sağlık görüşürüz haklısın""",
    "past": "(?!şimdi|kendi|kedi)*[a-zçğışöü][a-zçğışöü][dt][ıiuü][mk]?$ *m[ıiuü]ş(t*)?$ dün geçen önce$",
    "moment": """bugün şu_an* bu_(sabah|akşam|sefer|kez) şimdilik yarın hala hâlâ yine sonunda biraz
        yorgun* şimdi şu_sıralar bu_(hafta|ay|aralar) birazdan az_(önce|kaldı) demin neredeyse yakında
        henüz yeni_*[dt][ıiuü]m yarınki bugünkü dünkü *(saat|gün|hafta|ay)[dt][ıi]r dakika_sonra bir_daha
        tekrar sırada bir_türlü birden bütün_gün yarısı* başladı şimdiye_kadar""",
    "musing": "sanırım galiba belki bence umarım acaba ilginç garip gibi_(görünüyor|geliyor) açıkçası",
    "story": """*(acağım|eceğim) (hazırlıyorum|yazıyorum|planlıyorum|çalışıyorum) veriyor yaşıyor*
        yaşında* başkent* *[dt][ıiuü]r$""",
    "pointing": "^^(bu|şu|bunu|şunu) (ilk|ikinci|üçüncü|sonuncu)*",
    "spelling": """*yor* *l[ae]r[ıi]* *ü*ç* *ç*ü* *d[ae]n *m[ae]k *[ae]c[ae]k *siz *l[ae]r *m[ıiuü]yor*
        *[ıi]n[ıi] *[uü]z *m[ae]z *[ıi]m[ıi]z*""",
    "place": "bizde burada evde ekipte ekibimiz* şirkette projede",
    "order": "önce~sonra başta sonunda_* en_başa",
    "reason": "o_yüzden bu_yüzden çünkü *[dt][ıiuü]ğ*_için",
    "date": "#_(ocak|şubat|mart|nisan|mayıs|haziran|temmuz|ağustos|eylül|ekim|kasım|aralık)*",
    "money": "¤ lira* tl euro dolar*",
    "trouble": "hata* açılm* çalışmıyor yüklenm* çıkıyor sıcak soğuk yağmur* log* boş buton* yanlış*",
    "object": "bunu şunu bunları aynısını",
    "heading": "kurallarım* tercihlerim* birkaç_(kural|şey) ^^kurallar",
    "document": """posta* mail* mesaj* mektu* met(in|ni)* yazı* makale* belge* yorum* hata* log* sözleşme*
        duyuru* ilan* taslak""",
    "presenting": "işte aşağıda* şöyle şu yapıştır*",
    "source": """diyor yazıyor yazmış* demiş* gönder(di|miş|diği)* gelen geldi yapıştır* okudum gördüm
        buldum alıntı* diyorlar atmış* yollamış* yolladı*""",
    "greeting": "^^(sayın|değerli|sevgili|merhaba)",
    "signoff": "saygılar* iyi_çalışmalar sevgiler*",
    "denial": "kullanma(yın)? kullanmıyoruz",
    "neutral": "kullan(ın|abilirsin|ıyoruz)? artık bundan_sonra her_zaman asla hep lütfen",
    "shown": """bu(?!_(proje*|sohbet*|evde|arada|yüzden|tarih*|iş_için)) şu(?!_andan) bun(u|a|un|da|lar*)
        şun(u|a|un|lar*) böyle öyle buydu (ikinci|üçüncü|dördüncü|sonuncu|önceki|sonraki|diğer)*
        son_(kısm*|paragraf*|cümle*|bölüm*|madde*) versiyon* hali* yukarıda* önerdiğin önerin""",
    "verdict": """güzel* iyi hoş* komik tatlı şahane enfes muhteşem ilginç* şaşırt* etkileyici makul
        faydalı işe_yara* felaket* rezalet berbat kaos (sandığım|beklediğim|düşündüğüm|korktuğum)*
        görünüyor duruyor benz[ei]* gibi$ epey bayağı oldukça gerçekten cidden tam_(bir|olarak) ne_kadar
        bayıl* beğen* ya$ valla*""",
    "scene": """yağmur* yağıyor sağanak kar güneş* hava* sıcak soğuk buz dışarı* kahve* çay* mola*
        öğle_yeme* uyu* uyan* acık* yorgun* yorul* gergin* heyecan* mutlu* memnun sevin* gurur* kafam*
        başım gül(dü*|üyor*) gürültü* tadilat* kalabalık trafik* klavye* kanepe* şarj* hasta$ grip şans*""",
    "person": """(kardeş|abla|abi|anne|baba|eş|kız|oğl|komşu|arkadaş|anneanne|babaanne|dede|teyze|hala|amca|kuzen|kayınvalide|kedi|köpeğ)[ıiuü]?m
        komşu* kedi bebek herkes biri insan""",
    "quirk": """(hep|her_zaman|asla|hiçbir_zaman)~(geç_kal*|unut*|kaybe*|karıştır*|gül*|der|derdi|söyler*|şikayet*|*[dt][ıiuü]m?|oluyor|böyle)$
        (sadece|yalnızca)~*[dt][ıiuü][mk]?$ *(mış|miş|muş|müş|dan|den|tan|ten)_olmalı
        (gitmem|çıkmam|kaçmam|almam|etmem)_(lazım|gerek*) itiraf""",
    "single": """bir_(*_){0,3}(yaz|hazırla|ver|öner|oluştur|ekle|kur|yap|bul|çıkar|lazım|tasarla)$
        (iki|üç|dört|beş|birkaç|tane)_(*_){1,2}(yaz|hazırla|ver|öner|bul|say) kısa_bir""",
    "generic": """*l[ae]r[ıi](n[ıi]|m[ıi]|m[ıi]z[ıi])?~(yaz|ver|göster|hesapla|ekle|listele|açıkla|anlat|çevir|yap|koy|sırala)$
        ^^*l[ae]r([ıi]|d[ae]|[ıi]n|[ıi]n[ıi]|[ıi]nd[ae]|[ae])? her_* *l[ae]r([ıi]n)?d[ae]""",
    "passive": """*[ıiuü][ln]([ıiuü]yor|[ıiuü]r|m[ıiuü]yor|m[ae]z|[ae]c[ae]k|m[ae]y[ae]c[ae]k)$
        *[ae]n([ıi]yor|[ıi]r|[ae]c[ae]k)$ olacak$ olur$""",
    "quantity": """(#|iki|üç|dört|beş|altı|yedi|sekiz|dokuz|on|yirmi|otuz|kırk|elli|altmış|seksen|yüz|yarım|bir)_(bin*|kelime*|sayfa*|dakika*|saat*|slayt*|satır*|cümle*|karakter*|kişi*|kg|kilo*|gb|km|kalori*|gram*|metre*)
        günde haftada ayda aylık haftalık günlük yüzde""",
    "calendar": """pazartesi* salı çarşamba* perşembe* cuma* pazar ocak* şubat* mart* nisan* mayıs*
        haziran* temmuz* ağustos* eylül* ekim* kasım* aralık* hafta_(sonu*|sonları|içi)""",
    "condition": """*(rsa|rse|rsam|rsem|rsan|rsen|ysa|yse|ysan|ysen|rken|[dt][ıiuü]ğ[ıiuü]nd[ae])
        *(madan|meden) eğer yerine önce~sonra *ktansa *ktense""",
    "role": """müşteri* patron* müdür* yönetici* danışman* hoca* editör* yayınevi* jüri* kurul* ev_sahibi*
        doktor* diyetisyen* avukat* dergi* okul* şirket* marka* okur* okuyucu* öğrenci* kullanıcı*
        takipçi*""",
    "change": """artık~*(bilirsin|yoruz|ma|me|yok|değil)$
        (bütçe|teslim|sınır|tarih)*~(artık|çıktı|düştü|değişti|ertelendi|uzatıldı) fikrimi_değiştir*
        vazgeçtim""",
}
