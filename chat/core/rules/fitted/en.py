"""Written by `python -m bench.fit_rules` from en.txt. Do not edit."""

WEIGHTS = {
    -3.6: """=quirk""",
    -3.4: """=moment""",
    -2.4: """=past""",
    -2.0: """=musing =pointing =single =social =trouble =verdict""",
    -1.8: """=insisted =story""",
    -1.6: """=shown""",
    -1.4: """=aside =change =idiom""",
    -1.2: """-ting =always my""",
    -1.0: """-ed -n¶ -our¶ -ur¶ =object =scene =source it tota- §-t""",
    -0.8: """,_the -0¶ -als -as -d¶ -eam -ed¶ -es¶ -is¶ -on¶ -way 0_¶ =presenting about for_the on_the
        team §-st §-y §_my""",
    -0.6: """,_ha -'s -ads -age -am -ame -bout -eads -end -er -ge -ger -he -her -his¶ -kend -led -les
        -lled -lue -mals¶ -mm -nds -oss -ot -otal -otes -rter -r¶ -tals -ter -this¶ -yway
        =standing abou- anyw- anywa- boss_never calle- footn- footnotes_anyway got ha ha_¶ had
        in_a keep- loading mamm- mammals more more_examples my_boss never_reads numb- numbe-
        of_the pub quiz_, sect- shor- so some- somet- table the the_page totals up_¶ was we_only
        week- weeke- weekend won you'r- you're §-ly §-o §-on §-re §_hmm""",
    -0.4: """-'ll -'ve -als¶ -ands -ants -ars -atch¶ -ate -ater -ats -bed¶ -bot -bot¶ -cked -cked¶ -da
        -ding -ding¶ -dn't -ds -ears -eavy -eeps -ees¶ -ence -ence¶ -ght -gin -gnal -go¶ -hat -ha¶
        -here¶ -hon -hour¶ -ht -ig -ight¶ -in -ion¶ -ird -ist -iz -ked -ked¶ -ke¶ -ld -lly -lour¶
        -ls -lue¶ -mage -mals -mber -mn -nch -nday¶ -nger -noon¶ -obot -obot¶ -ogin -oils -ok -oke
        -one¶ -ook -oon -oon¶ -ore -our -ow's -ping -ping¶ -ples -ps -rain -red -rees -rees¶ -rer
        -rest -re¶ -rn -rt -rter¶ -rus -rus¶ -tch¶ -ted -tes¶ -ther -thon -tion¶ -u're -ub -ue¶
        -uiz -up¶ -us -§¶ 0_degrees 0_guests 0_on = =greeting =only =person =signoff =task a_0
        a_robot a_sample a_train all_weekend anyway anyway_, are_covered are_mammals at_0 back
        back_on bed been blue boil- boils boils_at boss call- call_in call_¶ called can't_get cats
        cats_are colu- colum- cover- covered covered_in cust- custo- daugh- daughter_wants degre-
        degrees_¶ didn'- didn- don't_match drop- dropp- dropping examples_¶ expe- expec-
        five_minutes foot- footnotes for_tomorrow's get_the go_¶ gues- guests half hands_are heav-
        hmm hmm_, hour hour_¶ how i'm_off i'm_on i_didn't i_don't image_to in_five in_flour inter-
        is_no it_¶ joke keeps keeps_dropping know_if list load- loadi- loading_¶ locked_¶ logi-
        login long_day longe- longer longer_loading love- mamma- mammals_¶ matc- match match_¶
        me_a meeting message migration migration_and mile- my_daughter my_hands no_longer noon_¶
        numbers off_to one_¶ our_team out_the page page_is per_hour pub_quiz pyth- pytho- quiz
        read- reads reads_the robo- robot run same sample sand- sanding sanding_¶ secon- secti-
        sections sentence_¶ short- short_agenda shorter shorter_¶ signa- signal signal_keeps
        something soun- spen- spent spent_all station_at sund- sunda- tabl- team_won that that_in
        the_caterer the_footnotes the_interest the_numbers the_pub the_signal the_table the_team
        the_tiles the_total the_totals the_train this_¶ those those_two to_bed to_know to_line
        toge- toget- together together_a tomor- total totals_don't trai- train_, turn two up
        walru- walrus wants_to wate- water water_boils way_to we_spent weekend_sanding with_the
        won_the you're_a §-e §-go §-he §-mm §-my §-n §-ne §-ng §-ts §-ve §-¶ §_cats §_go §_half
        §_i'll §_more §_only §_shorter §_that §_there §_work §_¶ ¶""",
    0.4: """,_describe ,_go ,_list -'m -aces -ade -af -af¶ -ages -ags -al -alk -all -alt -al¶ -ance
        -ancs -appy -ar -ase -ava -ave -aw -be -ber¶ -ble¶ -bove -caf -caf¶ -cipe -ck -ded -diet¶
        -dly -dly¶ -ds¶ -duct -each¶ -ear -ecaf -ecaf¶ -efer -eft -ell -ents -enty -en¶ -ery -er¶
        -est -ete -ext -ex¶ -fer -ft -ges -gres -gue -han -hite¶ -hout -h¶ -ial -ial¶ -ibe -ices
        -ick -ics -ic¶ -iday -iday¶ -ide -iet -iet¶ -ily -ime -ings -ions -ions¶ -ip -itch -ive
        -king -king¶ -lain -lds -lete -lies¶ -ling -ling¶ -lk -ll -lls¶ -long -lt -mach¶ -mal
        -mber¶ -men -mily -ms -nded -ndly¶ -ne -nest -nex -nex¶ -nion -nnex -ns¶ -nth -nty -ogue
        -oms -ons¶ -onth -oo¶ -op -op¶ -or -ound -ove -pen -py -rds -ribe -ric¶ -ries -ring¶ -rink
        -rite -ry -sday -se¶ -sh -shop¶ -side -talk¶ -tays -tch -tead -tial¶ -tics -tise -too¶
        -tor -tric -tric¶ -ts¶ -tuck -uct -umen -une¶ -urse -utes -va -ves -vice -wers -wers¶ -xt
        -x¶ -ying -ys¶ 0 0_is =polite a a_capital a_happy a_low a_postgres a_recipe a_time a_week
        abov- above above_0 alon- along anne- annex annex_¶ answ- answe- arou- aroun- around
        around_lilies assum- at_a at_woodworking back_to be_around before_easter bill budget_is
        can_never can_only capital_l cat cat_can chord- chords comp- complete complete_novice
        confi- cour- cover dad dad_is dead- deadl- deca- decaf decaf_¶ describe dial- dialo-
        dialogue dialogue_without diet diet_¶ doesn't doesn- doin- doing dosage drin- east- easte-
        easter easter_¶ endi- equipment_too even- even_when eveni- ever- fami- famil- family figu-
        finished_before for_me for_this fran- frid- frida- friday friendly_¶ from_now give_a
        go_back going going_along gran- handed handed_, happy happy_ending hard have_a hone-
        honest hour- i'd_like i'm i'm_in i'm_wrong i_have i_know i_only i_want in inclu- inst-
        inste- instead is_family is_on java java_0 keep left left_handed less- lett- lette- letter
        like_@ lili- lilie- lilies lilies_¶ low low_salt lume- lumen make_me me_¶ metr- metric
        metric_¶ minut- mont- move- moved my_dad my_son need need_the neve- never_be next next_to
        no not nove- novem- november november_¶ novi- novic- now of of_each of_going of_reach
        on_call on_java one onio- only_drink paci- pacific pay podc- podca- podcast podcast_is
        post- postg- postgres postgres_shop pract- pric- prin- prod- produ- product product_lumen
        project project_confidential raw reac- reach recipe recom- rent revi- revie- round_up salt
        salt_diet scra- scrat- scratch scratch_that second_shop shop_the shop_¶ shou- should skip
        skip_the son_need spell- statistics_¶ stay stay- stays stom- stomach stori- stories
        stories_for stuc- stuck stuck_on supp- tags talk talk_¶ than that_, the_0 the_annex
        the_cat the_chords the_dialogue the_equipment the_pep the_podcast the_product the_whole
        thing_finished this_project time time_zone to_0 to_one to_the twen- twent- twenty unfla-
        unflattering_¶ unre- up_the upset- upsets vers- versi- version_, want_the we we're_stuck
        when_i'm when_it's whene- whenever_you witho- without without_tags woodw- woodworking
        woodworking_¶ work- write year §-'d §-'t §-l §-ll §-nt §_call §_never §_raw §_scratch
        §_skip §_whenever §_write""",
    0.6: """-'d -@¶ -ach¶ -cs -cs¶ -c¶ -de -e're -ent -ep -ers¶ -ets -et¶ -f¶ -gs -hen -hey -hop -ies¶
        -ish -ite -line -ly¶ -nd -ngs -ords -over -ow -res -ric -rs¶ -sn't -s¶ -th -und -ven -very
        -y¶ =order =ours and are be call_the chor- deadline does- each every for_my give hande-
        happ- hours i'd metri- now_on on_0 on_a proj- proje- son spel- that_way the_deadline they
        to use want way_¶ we're when with with- writ- write_the you your §-ch §-ep §-h §-om §-ys
        §_from §_i'd §_keep §_we're""",
    0.8: """-ays -ch -eed -ever -ey -oing -ou -ve -ver =amount =generic =negation @ @_¶ from i_can me
        on shop we'r- §-r""",
    1.0: """-an -ant -ces -ies -ion -om -rom -ts -ys =form =passive =place =role in_the §-es §-p §-s""",
    1.2: """-ach -en -ic -se =denial =duty =quantity can""",
    1.4: """, -es -nt =condition =general =limit""",
    1.6: """=calendar""",
    1.8: """=habit""",
    2.0: """=ban""",
    2.2: """=manner =money""",
    2.4: """=reason""",
    2.6: """=date""",
    3.2: """=taste""",
}
