"""Written by `python -m bench.fit_rules` from es.txt. Do not edit."""

WEIGHTS = {
    -3.6: """=quirk""",
    -3.0: """=past""",
    -2.8: """=pointing""",
    -2.6: """=moment""",
    -2.0: """=musing =shown =social =verdict""",
    -1.6: """=single =trouble""",
    -1.4: """=change =insisted =story""",
    -1.2: """=always =aside =idiom""",
    -1.0: """-res -r¶ -to¶ =person =source eso una""",
    -0.8: """-ada¶ -aron -ar¶ -ce -ea -o¶ -ron -ve -ía =object =standing núme- númer- tres un §-ra §-se
        §_se""",
    -0.6: """-ados -ados¶ -ar -ba -bo -bras -bras¶ -dos¶ -go¶ -igue -ino -ista -jos -jos¶ -na -nas -nde
        -nto -nú¶ -omer -ran -rar¶ -ra¶ -sco -sto -to -tura -tá -ura -ú¶ =neutral =scene come-
        cuadr- cuatro_¶ difer- dos el_menú en_el entra- está la_diferencia list- lista los_números
        menú números segu- seguimos_con segun- si sigue tard- tengo_las veci- vecin- ya §-o §-or
        §-oy §-so §-to §-y §_eso §_por §_solo""",
    -0.4: """-alón -alón¶ -amos¶ -ara -arde -atro¶ -baña -bla -bot¶ -cal -cal¶ -cket -cula -da¶ -de
        -dos -dran -dran¶ -eba -eca -ede -egló -el -elve -emía¶ -enas -ento -enú -enú¶ -eros -eses
        -esto¶ -e¶ -gló -gue -ices -ija -ila -in -inal -ingo -ingo¶ -inos -ismo -ket -lgo -lo -lo¶
        -lve -ló -lón -lón¶ -mana¶ -menú¶ -mer -mer¶ -mía -nada¶ -nda -ndí -nero -nos -ntes¶ -nú
        -obot¶ -ocal -ojos¶ -olo -onen -onme -orme -os¶ -ot -ot¶ -para -ps -pués -ra -rar -rde
        -rina -rina¶ -rnas -rran -rte -sas -sero -smo -ste -stoy -sto¶ -stá -stán -toy -tura¶ -tán
        -tó -tón -ueba -unta -unto -ura¶ -usco -za -án -ío = =greeting =only =signoff =task
        a_cinco a_las a_mi acaban_de algo apar- apart- apartados apartados_¶ arregló ayer b_¶
        busco_una cabañ- case- caser- casero casero_se cierran_los cinco_años clientes_antes cobe-
        comer comer_¶ compara_los cons- cuad- cuadran cuadran_¶ cuatro dar de_comer de_factura
        de_la de_secundaria decir- del del_domingo desp- despu- después después_de dest- destr-
        destrozadas destrozadas_del devu- devue- dife- diferencia diferencia_¶ domi- domingo dónd-
        dónde dónde_íbamos el el_casero el_final el_fontanero el_informe el_mismo el_número enten-
        entendí entendí_lo entraron entraron_tres eres es_0 es_ops eso_no esta esta_semana esto
        esto- estoy está_en están factura factura_es fila fin fin_se final fonta- fontanero fue
        grac- graci- hari- hija idea info- informe informe_tiene intereses intereses_a invi-
        la_cobertura la_opción la_tabla las_cuatro las_manos las_piernas libr- llen- llenas llue-
        lluev- llueve lo_de loca- local los_dos los_intereses los_niños los_ojos los_tomates
        los_vecinos mano- me_cierran me_cuadran mejor_de meno- menos_¶ menú_¶ mi_hija mism- mismo
        más_corto nada nada_¶ niños_han no_puede número números_me obra- obras obras_¶ ojos ojos_¶
        opci- opció- ops_0 palabras pasa_a piern- piernas piernas_destrozadas pone- ponen
        ponen_rojos ponme por_dónde por_fin preg- pregu- pregunta_si prepa- prue- prueb- prueba
        puede_ser qué_dijimos resuelto robot salón se se_me se_pasa se_ponen segui- seguimos
        semana_¶ ser_¶ si_entendí si_eres sigu- sigue_sin sin_funcionar solo solo_entraron sé_si
        tabla tan tarde temía_¶ tick- ticke- ticket ticket_es tiene_tres tira tomates
        tres_apartados tres_clientes un_robot una_lista vecinos_están veo_la verd- verdad vino
        vuel- § §-ba §-e §-go §-le §-lo §-na §-r §-su §-ta §-u §-ue §_estoy §_ponme §_prueba
        §_seguimos §_sigue §_su §_tengo ¶ íbam- íbamos íbamos_¶ índi- índic- índices_¶""",
    0.4: """,_así ,_por -aban -acer -aco -aco¶ -ago -ajo -amos -ana¶ -anos¶ -anta -ante -ario -aso
        -asta -atal -bien¶ -ble¶ -bra -bre -cio -dad¶ -das¶ -des -dico -digo -d¶ -eas -eda -ela
        -emas -ente -en¶ -epto -es¶ -gas -gina -gina¶ -hora -iana -ible -idad -ide -iega -imo¶ -is
        -is¶ -itas -iva¶ -iz¶ -ión¶ -le¶ -lgan -los -mbre -mos -mo¶ -mpre -nado -nado¶ -nco -ndes
        -nes -ngas -nque -nta -ntos -ntre -ogo -olla -ollo -ondo -ora -os -pi -pre -pto -que -rado
        -ras -rda¶ -re -ria -ria¶ -rio -rmo -rnes -rnes¶ -rtir -sal¶ -sde -s¶ -ta -tado -tal¶
        -tios -tir -tora -tos -tros -ueda -uevo -uras¶ -uro -uvia -uvia¶ -vame -va¶ -via -via¶ -vo
        -z¶ -í¶ -ñame -ñana -ñana¶ 0_euros =heading =order =request a_partir a_tres acaban
        acaban_bien agua_de ahora ahora_numera al alqui- api_está apli- aplic- aplicación así_que
        aunq- aunqu- aunque bien_¶ carp- carta carta_de carteles casa científico_de cila- clas-
        como conge- congelada_hasta contraria cuentos curs- códi- códig- código dame de_ahora
        de_emergencia de_presentación de_una desa- desarrolla_las desarrollo_en descafeinado
        descafeinado_¶ desd- desde diríg- docto- duer- duerm- días ejem- el_0 el_código
        el_desarrollo el_fondo el_logo el_médico el_picante el_precio emer- emerg- emergencia
        emergencia_es ensé- enséñame entre entre_semana equivoco equivoco_, es_el es_sagrado
        escri- escribe está_congelada euro- euros expli- fami- fatal fatal_¶ fond- fondo fondo_de
        fuer- fuera_del ha_quitado hast- hasta hasta_la hijo_acaban hora- horas impor-
        imprimimos_en izquierda jardín_se jueves_sí la_api la_aplicación la_carta la_izquierda
        la_mañana la_planta la_política la_versión las_reuniones leer_partituras lluv- lluvi-
        llévame_la los los_cuentos los_pasos los_problemas lunes mand- mates_¶ mañana mañana_¶
        me_equivoco más_de máxim- máximo médi- médic- médico médico_me no_tiene nombre_científico
        nuestros nuev- numera numera_los otro otro_no para_mi partituras partituras_¶ pasos_¶
        pica- pican- picante picante_me polí- política política_se por_la prec- prim- prime-
        probl- problemas problemas_de publi- publicamos_versión puedo pági- págin- página que
        que_salgan queda queda_fuera quita- quitado quitado_la respuesta reuniones reuniones_,
        rieg- riega_con sagr- sagrado sal salga- salgan_¶ se_queda se_riega segur- seman-
        ser_accesible siem- siempre sien- sient- siglas siti- sitio- sitios solo_tomo somos
        somos_vegetarianos son soy soy_vegetariana sé_leer sí tiene_que tomo tomo_descafeinado
        trab- traba- técn- un_jueves uno_es van veget- vegetarianos vegetarianos_¶ ver versi-
        versión_0 versión_un vier- viern- viernes viernes_¶ y_los y_no §-de §-n §-on §_cada §_con
        §_en §_escribe §_quiero""",
    0.6: """-ada -ado -ado¶ -ana -asos -cios -da -edo -eer -enta -era -es -ica -ien¶ -la -les -lla
        -mas -mera -n¶ -omos -ones -ores -rado¶ -ro -rta -sión -sos -sos¶ -sí -te -tro -uedo -uera
        -uras 0_de =negation =ours =polite =quantity así cart- cuentos_para desar- desc- desca-
        en_los escr- fuera hacer las leer maña- mañan- mi_hijo part- parti- paso- pasos página_¶
        quie- quier- quiero resp- respu- sagra- sagrado_¶ somo- vege- vers- versión §-la §-re §-s
        §_la""",
    0.8: """-ame -esta -ia¶ -iero -ijo -io -me -omo -tas 0 =condition =duty =role cada con hijo §-as
        §-ro §_las""",
    1.0: """-co -ico -ios -jo -nte =place es""",
    1.2: """-as -ia -ión =amount =denial =document =generic =limit =manner en""",
    1.4: """=passive""",
    1.6: """, =ban =reason no y""",
    1.8: """=habit""",
    2.0: """=calendar""",
    2.2: """=money""",
    2.4: """=date =form =general""",
    2.6: """=taste""",
}
