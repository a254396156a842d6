"""Turkish."""

CUES = {
    "common": """bir ve bu şu için ile de da mi mı mu ne ben benim bana biz sen çok ama gibi daha en var
        yok değil her olarak olsun kadar sonra önce lütfen sadece hep""",
    "filler": "ve ama ha tamam peki şimdi evet hadi hayır",
    "polite": "lütfen rica_etsem",
    "aside": "bu_arada ^bir_de ^^ayrıca ^not ^önemli bilgin_olsun unutmadan haberin_olsun ^neyse",
    "request": "*r_m[ıiuü]s[ıiuü]n*",
    "standing": """bundan_(sonra|böyle) şu_andan_itibaren artık her_(seferinde|defasında) varsayılan*
        unutma* aklında hiçbir_(şekilde|koşulda) kesinlikle istisnasız kural* politika* dikkat_et*
        *(ırken|irken|arken|erken)~*(ma|me) (değilsen|*(rsan|rsen|ığında|iğinde)) boyunca""",
    "always": "her_zaman daima hep asla sakın hiçbir_zaman mutlaka",
    "ban": """(?!ama|deneme|açıklama|uygulama)*(ma|me|mayın|meyin|masın|mesin|mayalım|meyelim)$ kaçın*
        yasak* uzak_dur* *m[ıiuü]yoruz *(mamalı|memeli)*
        (istemiyorum|yemiyorum|içmiyorum|kullanmıyorum|yemem|içmem) gerek_yok *[ıi]m_yok olmaz söz_konusu
        gizli *(maz|mez)$ atla""",
    "manner": """(kullan|tut|yanıtla|cevapla|konuş|ol|belirt|yuvarla|uy|kal|varsay|de)(ın|in|un|alım)?$
        (seslen|sor|koru)(ın|in|un|alım)?$ hitap_e* cevap_ver* tercih_et *(sın|sin|sun|sün)$
        (olarak|dille|dilde|halinde|cinsinden|türkçe)_(yaz|ver|göster)*""",
    "duty": """*(malı|meli)(dır|dir|yız|yiz|yım|yim|sın|sin)? zorunda* zorunlu* şart* gerek* lazım önemli
        öncelik* istiyor""",
    "taste": """tercih* nefret sevm[ie]* hoşlanm* seviyorum severim sever alerji* intolerans* vegan*
        vejetaryen* çölyak* diyabet* şeker_hasta* gl[uü]ten* laktoz* helal hamile* tekerlekli renk_körü*
        disleksi* yeni_başl* acemi* kork* rahatsız dokunuyor yemiyor yemez okumuyor katlanam* kaybol*
        izin_verm* müsait_değil* *[ae]m[ıi]yor fazla_(uzun|geliyor) kafam* daha_iyi_anl* göre_değil""",
    "limit": """en_(fazla|çok|az|geç) maksimum minimum azami sınır* limit* bütçe* son_(tarih*|gün*)
        teslim* tavan geçme* aşma* altında *(ya|ye|na|ne|'a|'e)_kadar sığ* yeter* toplam* kişi_başı* günde
        haftada fazlası""",
    "habit": """*[ıiuü]yoruz *[ıiuü]r[ıiuü]z kullanıyor* okur okuyor kabul_e* hedef_kitle* standart*
        genelde genellikle yerine *[ıiuü]l[ıiuü]r$ günleri sonları akşamları""",
    "only": "sadece yalnızca yalnız",
    "form": """madde* tablo* ton* resmi samimi jargon* argo emoji* metrik santigrat birim* gram*
        kilometre* lira* tl euro dolar* türkçe ingilizce kısa sade basit kelime* cümle* paragraf*
        karakter* sayfa* satır* format* biçim* üslu* ünlem* kaynak* kdv dil dille terim*""",
    "negation": "değil* yok hiç* *m[ıiuü]yor*",
    "general": "tüm bütün her hepsi* *(ları|leri|larda|lerde|larını|lerini) cevaplar* yanıtlar*",
    "amount": "# ¤",
    "ours": "ben benim bana beni biz* *[ıiuü]m[ıiuü]z*",
    "me": "ben benim bana beni *yorum",
    "question": """m[ıiuü] m[ıiuü](s[ıiuü]n*|y[ıiuü][mz]|d[ıiuü]r) nasıl neden nedir hangi* kaç nere*
        sence niye""",
    "idiom": """merak_etme sorun_(değil|yok) boş_?ver bilmiyorum anlamadım anlamıyorum emin_değilim
        önemli_değil kusura_bakma her_zamanki fena_değil gitmem_lazım""",
    "task": """(yaz|hazırla|açıkla|anlat|özetle|çevir|düzelt|oluştur|bul|öner)(ın|in|sana)?$
        (karşılaştır|ekle|çıkar|değiştir)(ın|in|sana)?$
        (hesapla|göster|listele|kısalt|ver|yap|söyle|incele|bak|sil|planla|geçelim)$
        (kontrol|yardım|devam)_et""",
    "social": """teşekkür* sağ_?ol* eyvallah ^(merhaba|selam|günaydın|pardon) harika süper mükemmel
        anladım mantıklı haha* çok_(iyi|güzel) eline_sağlık görüşürüz haklısın""",
    "past": "(?!şimdi|kendi|kedi)*[a-zçğışöü][a-zçğışöü][dt][ıiuü][mk]?$ *m[ıiuü]ş(t*)?$ dün geçen önce$",
    "moment": "bugün şu_an* bu_(sabah|akşam|sefer|kez) şimdilik yarın hala hâlâ yine sonunda biraz yorgun*",
    "musing": "sanırım galiba belki bence umarım acaba ilginç garip gibi_(görünüyor|geliyor) açıkçası",
    "story": """*(acağım|eceğim) (hazırlıyorum|yazıyorum|planlıyorum|çalışıyorum) veriyor yaşıyor*
        yaşında* başkent* *[dt][ıiuü]r$""",
    "pointing": "^^(bu|şu|bunu|şunu) (ilk|ikinci|üçüncü|sonuncu)*",
    "spelling": """*yor* *l[ae]r[ıi]* *ü*ç* *ç*ü* *d[ae]n *m[ae]k *[ae]c[ae]k *siz *l[ae]r *m[ıiuü]yor*
        *[ıi]n[ıi] *[uü]z""",
    "place": "bizde burada evde ekipte ekibimiz* şirkette projede",
    "order": "önce~sonra başta sonunda_* en_başa",
    "reason": "o_yüzden bu_yüzden çünkü *[dt][ıiuü]ğ*_için",
    "date": "#_(ocak|şubat|mart|nisan|mayıs|haziran|temmuz|ağustos|eylül|ekim|kasım|aralık)*",
    "money": "¤ lira* tl euro dolar*",
    "trouble": "hata* açılm* çalışmıyor yüklenm* çıkıyor sıcak soğuk yağmur* log*",
    "object": "bunu şunu bunları aynısını",
    "heading": "kurallarım* tercihlerim* birkaç_(kural|şey) ^^kurallar",
    "document": """posta* mail* mesaj* mektu* met(in|ni)* yazı* makale* belge* yorum* hata* log* sözleşme*
        duyuru* ilan* taslak""",
    "presenting": "işte aşağıda* şöyle şu yapıştır*",
    "source": "diyor yazıyor yazmış* demiş* gönder(di|miş|diği)* gelen geldi yapıştır*",
    "greeting": "^^(sayın|değerli|sevgili|merhaba)",
    "signoff": "saygılar* iyi_çalışmalar sevgiler*",
    "denial": "kullanma(yın)? kullanmıyoruz",
    "neutral": "kullan(ın|abilirsin|ıyoruz)? artık bundan_sonra her_zaman asla hep lütfen",
}
