"""Spanish."""

_DAY = "(lunes|martes|miércoles|jueves|viernes|sábado|domingo|día|#|fin*|mediodía|navidad)"
_NUMBER = (
    "(los_|las_)?(¤_)?(#|una?|dos|tres|cuatro|cinco|seis|ocho|diez|quince|veinte|treinta|cien|mil|media)"
)

CUES = {
    "common": """el la los las un una de del que y en es son no por para con sin mi mis me te se lo le al
        su tu yo muy pero como más está hay esto eso soy tengo ya nos nada a o si cuando qué aquí solo
        todo ni va gente puedes ahora usar uses""",
    "filler": """y pero ah oh vale bueno pues oye mira ahora también entonces ok sí mejor tú venga
        (me_)?(puedes|podrías|podés) (intenta|procura|trata_de) (quiero|necesito|me_gustaría)_que no(?=_,)""",
    "polite": "por_favor porfa* xfa si_puede_ser",
    "aside": """por_cierto a_propósito ^ojo otra_cosa una_cosa ^importante ^nota para_que_(lo_)?sepas
        eso_sí ^^además antes_de_que_se_me_olvide ^en_fin te_aviso ^aviso""",
    "request": "puedes podrías podés te_importa*",
    "standing": """a_partir_de_(ahora|hoy|aquí|ya) en_adelante desde_ahora en_lo_sucesivo cada_vez_que
        siempre_que por_defecto por_norma (ten|tené|tenga)*_(en_cuenta|presente) ^recuerda
        no_(te_)?olvides ^acuérdate bajo_ning* en_ningún_(caso|momento) en_todo_momento pase_lo_que_pase
        sin_excepci* regla norma política(?=_(es|dice)) (nuestra|por)_política innegociable asegúrate toda_la_conversación
        (cuando|si)_(no_)?(me_)?(?!las|mis|es_)*(as|es|ás) salvo_que a_menos_que en_caso_de_duda
        en_general el_resto_de_la (hemos|he)_(acordado|decidido|quedado|prometido) acordamos quedamos_en
        ^(tod[oa]s?|cada|cualquier)_(?!bien|claro|correcto|el_mundo|salió)*
        (en|para)_(tod[oa]s|cada|cualquier) ^sólo de_forma_sistemática que_(sepas|conste)
        para_(el_futuro|lo_que_queda)""",
    "always": "siempre nunca jamás",
    "ban": """^(no|nunca|jamás|ni)_(me_|nos_|te_)?(l[oae]s?_)?(?!(es|tienes|sabes)_)*(es|as|és)
        ^(no|nunca|jamás|ni)_(me_|nos_|te_)?(l[oae]s?_)?(?!(crees|más|las|les)_)*(es|as|és) ^evit*
        ^nada_(de|que|con) ^sin ^cero ^deja_de ^omit* ^olvídate ^ahórrate ^ningun* ^ni prohibid* vetad*
        descartad* fuera_de no_se_(*[ae]n?) no_(*mos) no_(puede|pueden|debe|deben) no_hace_falta
        confidencial* no_(puedo|quiero|como|bebo|tomo|uso|tengo|conduzco|trabajo|manejo) intocable*
        no_(es|son)_(una_)?opción no_está*_permitid* ni_hablar ^(así_que|o_sea_que)_(nada|sin|no) nada_de
        ni_(me_lo_planteo|de_broma|loc[oa]|se_te_ocurra|en_pintura) de_no_*r
        no_(pueden?|podemos|podrá*)_*r* bloquead* tabú ilegal no_(vale|valen|cabe|procede)
        se_queda*_(como|igual) no_tenemos ^nada_(?!más|,)* no_se_(mueve|toca) no_hay
        puedes_(saltar|omitir|ahorrar|obviar)* sobran? impide* excluye* restring* inviable imposible""",
    "manner": """^(usa|usá|utiliza|emplea|mantén|manten|mantien|responde|respónde|contesta|contésta)*
        ^(habla|hábla)*
        ^(llámame|trátame|tutéame|dirígete|refiérete|cíñete|limítate|limita|sé|sigue|respeta)
        ^(asume|supón|prioriza)
        ^(cita|redondea|incluye|indica|marca|firma|termina|empieza|expresa|pon|ponme|deja)
        ^(avísame|pregúntame)
        ^(usar|mantener|responder|contestar|hablarme|tutear*|llamarme|corrígeme|conserva)
        ^(numera|céntrate|ve_al) ^escríbe(me)?_(en|con|para|como|tod*|l[oa]s)
        ^(dame|muestra|explíca*)_(las|los|todo)~(en|con|como) ^que_(no_)?(sea|sean|tod*|l[oa]s|cada)
        de_(tú|usted) ^(di|dilo|llama|nombra|elige|opta|actúa|separa|agrupa|resalta|destaca|anonimiza)
        ^(comenta|documenta|menciona|ofrece|presenta|cuenta_con|reserva|guarda|espera)
        ^(confirma|consúltame|considera|piensa_en|trata|ajústate|adapta|acompaña|abrevia)
        ^(dime_(si|cuando))
        ^(*_){1,4}en_(gramos|kilos|euros|pesos|dólares|inglés|español|castellano|negrita)
        ^(*_){1,4}en_(m*sculas?|formato|sistema) ^da_por ^escribe_pensando tal_cual
        ^(l[oa]s)_*(_*)?_,_(con|sin|en|de|a)
        ^(escribe|explica|redacta)_(el_código|l[oa]s_*)~(en|con|sin|entre|como)""",
    "duty": """debe debes deben debemos deberá* debería debo
        (tiene|tienen|tenemos|tienes|tengo|hay|tendrá*)_que han?_de obligatori* exig* requier* requisito*
        imprescindible* necesari* fundamental importante insiste prioridad necesita* piden?
        (quiero|necesito|queremos)_(l[oa]s|tod*|que_(l[oa]s|tod*|cada|sea*)) (quiero|necesito)~cada""",
    "taste": """prefi* prefer* odi[oa]* detest*
        no_(soporto|soporta|aguanto|aguanta|tolero|tolera|come|lee|acepta*)
        no_(me|nos|le|les)_(gusta*|va|van|interesa*|sirve*)
        (me|nos|le|les)_(gustan|molesta*|agobia*|marea*|cuesta*) me_gusta_(que|más) alergi* alérgic*
        intoleran* vegan* vegetarian* celíac* diabétic* gluten lactosa halal embarazada silla_de_ruedas
        daltónic* disléxi* dislexia principiante novat* lector_de_pantalla miedo vértigo me_mareo
        no_(sé|tengo)_(nada|ni_idea)_de quieren? (viene|va|entiendo|aprendo)_mejor demasiad*
        me_(pierdo|lío|distrae*|cansa*|confunde*|pone*) no_(deja|permite|admite|quiere|puede)n?
        no_estoy_disponible no_entra inútil* manía quicio de_los_nervios harta? alergia
        (es|son)_un_problema sienta*_(mal|fatal) andador muletas bastón carrito artrosis migrañas? epilep*
        autis* hipertens* colesterol keto sin_sal musulm* lesión lesionad* operad* medicación sord*
        no_(soy|es|son)_(técnic*|expert*|programador*|nativ*|de_letras|de_ciencias|muy_de) soy_(más_)?de_*
        valor[oa] agradec(ería|ezco)_que me_gustaría_que me_(resulta*|ayuda*|va_bien|viene_bien|da_igual)
        ideal* estrict* exigente maniátic* me_llamo no_(toma|bebe|prueba|puede_ver) aborre* rechaza*
        le_gusta(?!_mucho) (resta|quita|baja)n?_(puntos|nota) penaliza* no_(tira|aguanta|da_para)
        mal_vist* se_(marea|agobia|cansa|aburre|asusta) no_(es|son)_lo_mío dispuest* sirven?_más
        me_(aburre*|irrita*|desespera*|estresa*|cuesta*|duele*|saca*) me_(da*_(igual|asco|pereza|sueño))
        de_cero no_especialista* no_(controlo|domino|manejo|entiendo_de) zurd[oa] lácteos marisco
        frutos_secos cacahuetes? cerdo alcohol cafeína carne picante escaleras no_s[é]_*r no_hablo
        me_apaño ni_ver antes~que médic*~(quitado|prohibido|mandado) no_cuentes_conmigo importa_más
        soy_(*_)?nuev[oa]_en lo_pasa*_mal me_da_(ardor|acidez|dolor|gases|ansiedad)
        me_da_(urticaria|grima|repelús|rabia|dentera)""",
    "limit": f"""máxim* máx mínim* como_(mucho|muy_tarde|tarde) a_más_tardar tope límite* presupuesto
        plazo hasta_(el_)?{_NUMBER} super(ar|e|en) exced* fecha_de_entrega entrega*~{_DAY} vence*
        (antes_del?|para_el|hasta_el)_(las_)?{_DAY} gastar* o_menos (dispongo|disponemos)_de
        (tengo|tenemos|contamos_con)_#_(¤|euros|pesos|dólares) caber quepa suficiente* en_total para_todo
        por_(persona|noche|día|semana|cabeza) ni_un*_más listos?_(para|antes)
        (después|más_allá|antes)_de_las más_(tarde|caro|larg[oa]s?)_(de|que) inamovible improrrogable
        margen disponibles? a_lo_sumo extensión (quiere|necesita|necesito|espera|pide)~(el|para_el)_{_DAY}
        cada_vez$ cada_un[oa]$ entre_#_y_# #_(palabras|caracteres) último_día basta bastan
        (horas?|minutos|días|veces|euros|calorías)_(al|a_la|por)_(día|mes|semana)
        puedo_(dedicar|gastar|pagar|permitir)* cierra_a_las prórroga dentro_de_(los_)?# fijad*
        cerrad[oa]_en aforo cupo (menos|más|pasar|pase|pasen|pases)_de_{_NUMBER} por_(debajo|encima)_de
        lo_(máximo|más)_que todo_lo_que_puedo se_me_va$ ni_un_céntimo caben?
        (examen|boda|lanzamiento|defensa|juicio|carrera|mudanza)_(es|será)_el fecha dura_(#|*_minutos)
        contamos_con apartad[oa]s""",
    "habit": """usamos utilizamos trabajamos escribimos seguimos llamamos desplegamos facturamos cobramos
        medimos uso programamos estamos_en se_(escribe|usa|hace|llama|guarda|paga|factura|entrega)n? van?
        usan? leen? aceptan? público lectores convención estándar normalmente suelo solemos ^(cuando|si)
        en_(vez|lugar)_de ,_no ^(los|las|todo)~en
        los_(lunes|martes|miércoles|jueves|viernes|sábados|domingos|fines) por_las_(tardes|mañanas)
        se_(?!me|llama)*[ae]n llevan cocino viajo entreno leo programo cobro compro valen sirven
        ^para_*(_*)?_, trabajo_(con|de_noche) decimos tratamos ponemos hacemos firmamos pagamos guardamos
        publicamos nombramos comemos cocinamos viajamos cerramos preferimos evitamos redondeamos citamos
        manejamos empleamos tuteamos dirigid[oa]s?_a pensad[oa]s?_para orientad[oa]s?_a""",
    "only": "sólo solamente únicamente exclusivamente",
    "form": """viñetas listas tono formal* informal* jerga tecnicismos anglicismos emojis? emoticon*
        métric* celsius unidades gramos kilómetros euros dólares pesos español castellano inglés cort[oa]s
        breves? concis* sencill* palabras frases párrafos caracteres páginas formato estilo persona
        comillas mayúsculas minúsculas exclamaci* comentarios fuentes apa decimales rodeos grano iva
        horario paso_a_paso negritas? tablas pasiva adverbios adjetivos clichés siglas abreviaturas
        hashtags palabrotas tacos chistes bromas humor metáforas títulos asunto vocabulario lenguaje
        registro cercano profesional neutro direct[oa]s? json variables guiones tuteo usted kilos tazas
        typescript javascript python paréntesis""",
    "negation": "no ni nada nadie ningun* ningún sin tampoco",
    "general": """tod[oa]s? cada cualquier* respuestas explicaciones ejemplos recetas fechas precios
        cifras importes nombres correos textos mensajes cantidades medidas código""",
    "amount": "# ¤",
    "ours": "mi mis me yo soy tengo nuestr* *mos",
    "me": "mi mis me yo soy tengo tus_respuestas",
    "question": """^^(qu[é]|c[ó]mo|cuál*|cuánt*|dónde|quién|cu[á]ndo|por_qué|sabes|crees)
        ^^(que_(es|opinas|me_*as))""",
    "idiom": """no_te_preocupes no_pasa_nada no_importa no_estoy_segur*
        nunca_(he|había|lo_había|se_me|me_había) siempre_(he|me_ha|quise|se_me|me_lío) como_siempre
        no_me_(acuerdo|queda) sin_problema* no_está_mal no_puedo_creer tengo_que_irme me_tengo_que_ir
        no_es_(exactamente|eso|lo_que) debe_(de_)?ser_(por|eso|un) nunca_(me_acuerdo|sé|recuerdo)
        no_(lo_)?(s[é]|entiendo|entendí|sabía|recuerdo|veo|creo)(?!_nada) no_se_(qué|cómo|si|por)
        no_me_convence* ^déjame ^sigue*_*ndo ^seguimos$ ^perdona ^perdón esperando
        no_hay_(problema|prisa|manera|de_qué) no_sé_ni (eso|esto)_no_puede_ser no_hace_nada
        no_(consigo|logro|encuentro|acabo_de|me_sale|me_cuadra) no_para_de""",
    "task": """^(escríbe|redácta|dame|dime|haz|hacé|explíca|resúme|tradúce|revísa|corrige|crea)*
        ^(genera|búsca|ayúda)*
        ^(sugiére|recomiénda|compára|añáde|agréga|quíta|cámbia|calcúla|prepára|propón)*
        ^(muéstra|arregla|cuéntame)*
        ^(reescribe|convierte|organiza|arma|acorta|amplía|enumera|describe|analiza|comprueba)*
        ^(echa|pása|vuelve)* ^(continúa|prueba|vamos|sigamos|pasemos|lista|elimina|ordena)
        (necesito|quiero|quisiera)_(un|una|ayuda|saber)
        ^(dale|volvamos|pule|recorta|junta|divide|reformula|simplifica|resuelve|diseña|saca)
        ^(extrae|inserta|aclara|enséñame|evalúa|imagina|desarrolla|sustituye|planifica)
        ^(inventa|repasa|mejora) también_necesito""",
    "social": """gracias ^(hola|buenas|buenos_días|perdón|perdona|uf|vaya) perfecto genial estupendo
        excelente jaja* entendido de_acuerdo tiene_sentido me_encanta muy_(bien|útil) buena_idea
        hasta_(luego|mañana) qué_bien mucho_mejor tienes_razón""",
    "past": """*[ó] (?!qué|sé|café|esté|bebé|dé)*[é] *aron *ieron *ábamos fui fue fuimos era eran estuv*
        tuv* hice hizo hicimos dijo dije había tenía vi (he|ha|hemos|han)_*(ado|ido|cho|sto|lto) acabo_de
        ayer anoche pasad[oa] hace_(un*|dos|tres|#|años|poco|tiempo) hacía* decía* quería* podía* iba*
        solía* recibimos (?!acaban|graban)*aban (?!acaba|graba|sílaba)*aba""",
    "moment": """hoy ahora_mismo esta_(mañana|tarde|noche|vez) por_ahora de_momento mañana luego todavía
        aún ya otra_vez por_fin últimamente un_(momento|rato|segundo) cansad* ahora(?!_en_adelante) casi
        recién enseguida ahorita pronto esta_semana este_(mes|finde) en_*_minutos sigue sigo siguen llevo
        llevamos de_nuevo vuelve_a otr[oa] un[oa]?_(*_)?más empieza_a toca de_repente estos_días
        todo_el_día toda_la_(tarde|mañana) rápid[oa] mitad""",
    "musing": """creo supongo quizás? tal_vez a_lo_mejor parece me_pregunto ojalá espero curioso raro
        la_verdad""",
    "story": """est(oy|amos|á|án)_*ndo hay(?!_que) (voy|vamos)_a sale falla viven? vivo años se_llama
        queda capital""",
    "pointing": """^^(eso|esto|ese|esa|este|esta) (esto|eso)$
        (el|la)_(primer*|segund*|tercer*|últim*|anterior)""",
    "spelling": "*ción *ñ* *dad *iendo no_uses",
    "place": "aquí acá en_(casa|este_proyecto|el_equipo|la_empresa|mi_empresa|la_oficina|esta_casa)",
    "order": "primero~(luego|después) al_(principio|final) antes_de_*r",
    "reason": "así_que por_(eso|lo_que|lo_tanto) porque ya_que",
    "date": """#_de_(enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre)
        #_de_(diciembre)""",
    "money": "¤ euros pesos dólares soles",
    "trouble": """error* fall[ao]* carga funciona compila arranca abre aparece cuadra calor frío llueve
        lloviendo logs? pantalla vacío botón errata mismo_error""",
    "object": "^(pon|haz|pása|méte|déja|cámbia)(me)?l[oa]s? lo_mismo (pon|usa|deja)_(esto|eso)",
    "fact": f"""(es|soy)_(un|una|mi)
        (tiene|tienen|tengo|tenemos|somos|abarca|cubre|incluye)_(unos_|unas_)?{_NUMBER}
        (está|están|estoy)_(en|a|cerca) (es|son)_(de|casi|bastante|muy) llevo_(un|una|#) doy_clases
        trabajo_(como|de) la_mayoría primera_vez tarda* cumple llegamos trabajo_en""",
    "routine": "(?!somos|estamos|vamos|tenemos|hemos|fuimos|llevamos|*[úx][il]*)*(amos|emos|imos)",
    "heading": """(mis|unas|algunas|estas)_(reglas|normas|cosas|preferencias|condiciones)
        ^^(reglas|requisitos) en_cuenta lo_que_(necesito|quiero) (dos|tres|par_de)_(cosas|reglas|normas)
        sobre_mí a_partir_de_ahora""",
    "document": """correo e?mail mensaje carta texto nota artículo documento reseña comentario error log
        contrato cláusula aviso anuncio circular borrador párrafo fragmento receta instrucciones manual
        bases normativa guía política reglamento oferta acta comunicado página web foro descripción
        respuesta whatsapp""",
    "presenting": "aquí pego paso copio adjunto dejo siguiente continuación este_es esta_es mira",
    "source": """dicen? dijo pone escribió mand(ó|aron) envi(ó|aron) llegó recibí pego copio reenvío
        respondió decía ponía
        (ha|han)_(mandado|enviado|escrito|llegado|pasado|dicho|contestado|respondido) copiado sacado
        encontré leí vi_esto cito he_(leído|visto|encontrado) según""",
    "greeting": "^^(estimad*|querid*) ^^(hola|buenos_días)_(,_)?(?!,|¶)*",
    "signoff": "saludos? atentamente cordialmente un_abrazo ^^gracias$",
    "denial": "jamás sin nada_de evita deja_de no_uses_nunca no nunca",
    "neutral": """usamos us(a|es|ar) utili(za|ces) siempre ya más ahora a_partir_de_ahora de_ahora_en_adelante puedes
        sí el la los las un una puedes_usar""",
    "shown": """est[eao]s?(?!_(proyecto|casa|equipo|chat|conversación|en|prohib*)) es[eao]s?
        (el|la|del|al)_(segund[oa]|tercer[oa]?|cuart[oa]|últim[oa]|anterior|siguiente|otr[oa]|nuev[oa])
        versión intento arriba tu_(idea|propuesta|sugerencia|lista|borrador) ahí""",
    "verdict": """bien buen[oa]?s? bonit* precios[oa]s? lind* gracios* gracia divertid* chul* genial*
        interesante* curios* rar[oa] increíble impresionante útil razonable lío desastre caos locura
        locos? horrible fatal pena mejor_de_lo (difícil|fácil|complicad*)_de_lo suena* parece* pinta
        qued(a|ó|aron)_(muy|bien) un_poco bastante tan menud[oa] ^^qu[é]_* encant* gust[ó] justo muchísimo""",
    "scene": """llov* llueve lluvia nieva nevando sol calor frío tormenta fuera café té almuerzo descanso
        siesta sueño dormid* hambre agotad* cansad* cansancio nervios* ilusi* emocionad* content* feliz
        alivio orgullos* preocupad* cabeza reí* risa ruido* obras llen[oa]s? tráfico atasco teclado sofá
        ventana batería cobertura gripe resfriad* suerte""",
    "person": """mis?_(herman*|madre|padre|mamá|papá|mujer|marido|espos*|pareja|novi*|hij*|vecin*|compañer*|amig*|abuel*|tí[oa]|prim[oa]|suegr*|cuñad*|soci[oa]|gat*|perr*)
        (el|la|los)_(gat[oa]|perr[oa]|vecin*|niños|bebé) ella todo_el_mundo alguien [é]l""",
    "quirk": """(siempre|nunca|jamás)_(se_|me_|lo_|le_|nos_){0,2}(llega*|olvid*|pierd*|ríe|dice*|decía|queja*|acuerd*|pasa|acab*|termino|sabe|contesta|devuelve|he|ha|había|hubiera|habría|*[é]|*[ó]|*aba|*ía|está|hay|tarda*|retrasa*|cuesta)
        sólo_(era|fue|quería|*[é]|*[ó]|me_(queda*|falta*)|queda*|falta*|mi) debe_de debería_(*r|haber)
        tengo_que_(ir*|salir|dejar*|recoger|decir|admitir|reconocer) debo_de""",
    "single": """^*_(un|una|unos|unas|dos|tres|cuatro|cinco|diez|#|otr[oa]|algo)_*
        (un|una)_(breve|pequeñ*|par|ejemplo|lista|borrador|resumen)""",
    "generic": """^*_(siempre_)?(los|las|tus|mis)_*s ^^(a_|en_|para_)?(los|las)_*s (cada|cualquier)_*
        todo_lo_que (los|las)_(quiero|necesito|prefiero)""",
    "passive": """se_(?!me|te|le|nos|ha|han|ve|nota)*[ae]n?_(en|con|sin|por|a|como|de|según)
        (está|están|van?|irán?)_(*[ai]d[oa]s?|escrit*|en|con|sin) llevan?""",
    "quantity": """(#|dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez|doce|quince|veint*|*enta|treinta|media|una?)_(mil|palabras|páginas?|minutos|horas?|diapositivas|líneas|frases|caracteres|personas|invitados|raciones|%|kg|kilos|gb|km|calorías|gramos|metros|folios)
        (al|a_la|por)_(día|semana|mes|noche|año) mil *cient[oa]s""",
    "calendar": """lunes martes miércoles jueves viernes sábados? domingos? enero febrero marzo abril mayo
        junio julio agosto septiembre octubre noviembre diciembre""",
    "condition": "cuando si aunque antes_de después_de en_(vez|lugar)_de primero",
    "role": """clientes? jef[ea] director* tutor* profesor* editor* comité tribunal junta caser[oa]
        médic[oa] fisio* nutricionista abogad* auditor* revista colegio empresa marca lectores público
        alumn* usuarios comunidad ayuntamiento""",
    "change": """ya_no ahora_(sí|puedes) ya_(puedes|podemos|sí)
        (presupuesto|plazo|límite|fecha|entrega)~(ahora|subido|bajado|cambi*|sube|baja|pasa_a|movido|ampliado)
        cambi*_de_(opinión|idea) olvida_lo_(de|que)""",
}
