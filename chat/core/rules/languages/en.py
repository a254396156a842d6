"""English."""

_MONTH = "(january|february|march|april|may|june|july|august|september|october|november|december)"
_DAY = f"(*day|{_MONTH}|noon|midnight|christmas|easter|eod|end_of|#)"
_NUMBER = "(¤_)?(#|one|two|three|four|five|six|seven|eight|nine|ten|twelve|*teen|twenty|thirty|fifty|half)"

CUES = {
    "common": """the a an i you we it is are to of and in on for my our me that this with not no do don't
        be have has can what how please was at as so if or by use all am i'm it's your they he she""",
    "filler": """and but so oh ok okay well also just now then actually hey yes yeah right plus um again
        (can|could|would|will)_you i('d|_would)_like_you_to i_(want|need)_you_to try_(to|and) let's lets
        no(?=_,) nope""",
    "polite": "please pls plz kindly",
    "aside": """btw by_the_way fyi for_the_record for_(context|reference) (just_)?so_you_know heads_up
        ^anyway ^^also oh_(,_)?and one_(more|other|last)_thing ^note(_that)? ^important ^reminder
        before_i_forget ^ps n\\.?b ^for_(background|starters) ^background""",
    "request": "(can|could|would|will)_(you|u|we) would_you_mind",
    "standing": """from_(now|here|this_point|today)(_on*)? (going|moving)_forward in_(the_)?future
        henceforth whenever wherever (every|each|any)_time anytime as_a_rule by_default at_all_times
        throughout (keep|bear)_in_mind ^remember don't_forget for_the_rest_of no_matter
        under_(no|any)_circumstances (house|ground|hard|golden|one|the|our|my|standing)_rule policy(?=_(is|says|requires)) (our|company|by|per)_policy
        non_negotiable no_exceptions (whole|entire)_(chat|conversation|thread)
        in_this_(chat|conversation|thread) in_general (when|if)_you_(?!were|said|can$)* if_in_doubt
        when_in_doubt unless until_(i|further) make_sure ^ensure be_sure without_(asking|exception)
        instead_from regardless
        (we|we've|we_have|i've|i_have)_(all_)?(agreed|decided|promised|settled_on|committed)
        (we|we've|we_have|i've|i_have)_(all_)?(standardi[sz]ed)
        ^(every|each|all)_(?!of_a|right|good|done|set|went|looks|works|was|is_(fine|working))*
        ^(any|anything)_(?!of_a|right|good|done|set|went|looks|works|was|is_(fine|working))*
        ^(everything)_(?!of_a|right|good|done|set|went|looks|works|was|is_(fine|working))*
        for_(all|every|each|any) in_(all|every|each|any)_(?!case|honesty)* at_no_point not_once ^only
        consistently permanently everywhere anywhere for_(future|this_(whole|project)) all_the_way
        the_whole_way ^know_that ^note_that""",
    "always": "always never ever",
    "ban": """^(don't|do_not|never|avoid|stop|quit|skip|omit|exclude|refrain|drop_the|spare_me)
        ^(cut_the|lose_the) ^no_(?!,|¶|i_|it|that|the_|one_|wait)* ^nothing ^none_of ^not_too ^without
        leave~(out|alone) stay_(away|out|off) steer_clear off_limits off_the_table
        out_of_(the_question|scope|bounds) no_go forbid* prohibit* ban(s|ned)?
        (not|n't|*n't)_(allowed|permitted|an_option|acceptable|welcome) (is|are)_out$ go_easy hands_off
        (must|should|may|can)_(not|never) mustn't shouldn't
        (can't|cannot)_(be|use|eat|have|do|afford|go|take|spend)
        (we|i)_(don't|do_not|never|won't|can't|cannot)_(use|do|eat|drink|want|allow|work|ship)
        (we|i)_(don't|do_not|never|won't|can't|cannot)_(drive|own|have|fly|say)
        (is|are)_(frozen|confidential|private|secret|locked|fixed|read_only) deal_?breaker no_need
        go_light ^easy_on ^(less|fewer) ^minimi[sz]e ^ignore ^hold_(off|back) (is|are)_a_no ruled_out
        (stays?|kept)_(out|off|private|between)
        (can't|cannot|can_not|won't)_(leave|change|move|exceed|run|contain|include|mention)
        (can't|cannot|can_not|won't)_(share|touch|install|travel|work|make_it|stretch|slip)
        (can't|cannot|can_not|won't)_(cost|handle|manage|accept|upgrade|add) not_to_* (given|gave)_up
        non_starter blocked blacklist* taboo illegal vetoed against_(the|our|my|company)
        under_(nda|embargo) (we|i)_avoid avoids stays?_(as|the_same|put|unchanged|untouched) as_is
        untouched (is|are)_(not|never)_to we_(don't|do_not|can't|cannot|won't|never) (have|has)_no
        (don't|doesn't)_(have|own)_an? no_access *_free ,_(no|nothing|never)_*
        (can|may)_(skip|drop|omit|ignore|leave_out|forget) there('s|_is|_are)_no don't_bother
        not_(needed|necessary|wanted|wise) unnecessary rules?_out prevents? excludes? disallow* restrict*
        precludes? nothing_else$ (i|we)_(won't|will_not|refuse_to)_* frozen_until
        (i'm|i_am|we're)_(off(?!_to)|avoiding|cutting|quitting)""",
    "manner": """^(use|keep|stick|stay|be|assume|treat|prefer|favou?r|default|follow|address|refer)
        ^(spell|cite)
        ^(answer|reply|respond|speak|talk|format|round|express|quote|prioriti[sz]e|aim|limit)
        ^(cap|indent|flag)
        ^(mark|label|prefix|wrap|sign|end|begin|lead|put|include|leave|go_with|target|focus)
        ^(match|ask|warn) ^(bold|number|capitali[sz]e|preserve|maintain|store|log|state|base|pitch|err)
        ^(correct_m[ey]|switch_to) (call|address)_me i_go_by refer_to_(me|us)
        ^write_(in|to_me|for|like|as|it_in|every*|all|*s_(in|as|with))
        ^(give|show|list|write|explain|report)~(in_(metric|grams|euros|dollars|plain|simple))
        ^(display|send)~(in_(metric|grams|euros|dollars|plain|simple))
        ^(give|show|list|write|explain|report|display|send)~(first$) ^(start|finish|open|close)~with
        ^(give|show|list|write|report)_(me_)?(all_)?(the_)?*s_(in|as|with)
        ^explain_(things|everything|like) ^check_with (can|may)_(now_)?use feel_free
        ^(say|call|refer|name|pick_(*s|only)|choose|opt|lean|steer|talk|act|pretend|play)
        ^(push_back|challenge|correct_any*|tell_me_(when|if|whenever|straight))
        ^(let_me_know_(when|if)|double_check_(all|every*|any)|separate|group|order)
        ^(italici[sz]e|underline|highlight|abbreviate|hyphenate|anonymi[sz]e|redact|comment)
        ^(document|link|mention|provide|offer|present|pin|prefix|scale|count|measure|price)
        ^(work_in|think_in|plan_(for|around)|budget|allow|reserve|save|respect|honou?r|mirror)
        ^(hold|wait|confirm|get_to_the|err) ^*s_(only|first)$
        ^(*_){1,3}in_(kilo*|grams|metric|euros|dollars|pounds|celsius|english|utc|bold|*case)
        ^(*_){1,3}in_(cm|km|miles) ^(show|give|tell)_(me_)?your ^(spell|write)_out
        ^write_(the_|all_|any_)?(code|*s)_(in|with|without|as|for)""",
    "duty": """must (has|have|got)_to
        (needs?|ought)_to_(be|stay|fit|work|run|have|go|remain|include|support) should(?!_i) shall
        requir(es?|ed|ements?) mandatory compulsory obligat* insists? expects? demands? supposed_to
        (is|are)_to_be essential crucial important matters? priority comes?_first
        (i|we)_(want|need)_(all|every*|each|*s_(in|to|as|with)) needs remains?
        (is|are)_(fine|ok|okay|allowed)_(now|again|after_all) (?<!to_)stays?
        (i|we)_(want|expect)~(each|every|all|any) (i|we)_need_(it|them|things|everything|this)_(to|in|by)
        *s_need_(a|an|to|*)""",
    "taste": """prefer* rather hates? dislikes? detests? loathes?
        (can't|cannot)_(stand|bear|handle|tolerate)
        (don't|doesn't|do_not|does_not|won't)_(like|want|care_for|enjoy|eat|drink|read|accept)
        (don't|doesn't|do_not|does_not|won't)_(touch|allow|tolerate)
        not_(a_(big_)?fan|keen|into|comfortable) (i|we)_(really_)?(like|love)_(my|it_when|*s|to) likes
        wants allerg* intoleran* vegan vegetarian pescatarian halal kosher gluten lactose c(o)?eliac
        diabet* pregnant wheelchair colou?r_?blind dyslexi* adhd screen_reader asthma* deaf beginner
        novice new_to (afraid|scared|terrified)_of *sick$ annoys? bothers? irritates? drives?_me
        gives?_me_(a_)?(headache*|migraine*) works?_(best|better)_for (learn|work|think)_(best|better)
        easier_(for_me|to_read) pronouns bad_(knee|back|hip|shoulder)s? refuses? sensitive_to pet_peeve
        makes?_me too_(much|many|long|far|expensive|hard|heavy|spicy|technical) get_lost loses?_me useless
        touchy picky fussy strict particular_about not_interested no_good
        (confuse|distract|overwhelm|bore|upset)s?_me (i'd|i_would)_like_(the|all|every*|your|*s)
        struggle_with can't_(read|see|hear|swim|lift|climb|walk|drive)
        (won't|doesn't|don't)_(let|go_near|approve|pay|cover|permit)
        (not|n't|*n't)_(free|around|available|reachable) no_use helps?_me_(when|if|most) sooner suits?_me
        my_thing not_for_me
        (is|are)_(a_problem|an_issue|a_struggle|tough|hard|difficult|painful|tricky)(_for|$) furious
        hated? frowns? objects_to stickler adamant keen_on fan_of favou?rs? appreciates values
        cares?_(about|most|more) (i'd|i_would)_(appreciate|love)_(it_if|*s)
        (would|'d)_be_(great|nice|good|best)_if walker crutches cane stroller pram arthritis migraines?
        epilep* autis* anxiety blood_pressure cholesterol keto paleo low_(carb|sodium|salt|fodmap|fat)
        sober teetotal* muslim jewish injur* surgery medication warfarin hard_of_hearing eyesight visually
        native_speaker second_language
        (non|not)_(very_|a_)?(technical|native|programmer|developer|expert|lawyer)
        no_(*_)?(background|experience) visual_learner morning_person put(s)?_me_off turns?_me_off
        tastes_like disagrees?_with sets?_off triggers? skims? tunes?_out fine_by_me is_fine$ are_fine$
        go_by known_as over_my_head easiest ideal(ly)? (bad|poor)_fit (marks?|points?)_off penali[sz]*
        deducts? rejects? bounces? sends?_back insist* loves frowned *sick
        gets?_(ill|dizzy|anxious|nervous|bored|overwhelmed|cranky|headaches|confused) willing_to
        (more|better)_than_(theory|*s)$ (like|enjoy)~more_than
        (don't|doesn't)_(work_for|suit|help_me|agree_with|do_well|cope)
        i_find~(tiresome|boring|annoying|distracting|confusing|hard|easier|helpful|useful)
        i_find~(irritating|patronizing|condescending) (is|are)_better_than
        non_(specialist|technical|expert|native)* lay_(reader|audience|people)* wastes?_(of_)?my
        never_(used|coded|studied|cooked|programmed) know_nothing clueless rusty
        (i|we)_(really_)?(like|enjoy)_*ing (left|right)_handed (don't|doesn't)_land rather_than
        i'm_(not_)?(a|an)_*(ian|ist) dairy shellfish peanuts? nuts pork alcohol caffeine meat spicy stairs
        i_(don't|can't)_(speak|know_(any|how|much)) (doctor|physio|vet)_(*_)?(told|said|says|wants)""",
    "limit": f"""at_(most|least|the_latest) max maximum minimum tops$
        (no|not)_(more|less|later|longer|earlier|fewer)
        (under|below|within|up_to|over|above|beyond|past)_{_NUMBER}
        (more|less|longer|fewer)_than_{_NUMBER} or_(less|fewer|under) budget* deadlines? due(?!_to)
        limit(s|ed)? cap(s|ped)? ceiling cut_?off exceeds?
        (by|before|until|till)_(the_|next_|this_)?{_DAY} to_spend afford to_work_with hard_stop word_count
        (launch*|ships?|go(es)?_live|submi*|closes?|freeze)~{_DAY} fit_(on|in|into) only_(have|got)
        (is|are)_(enough|plenty) at_a_time in_total all_in$ for_(everything|the_whole) apiece
        per_(person|night|day|week|month|head|meal|slide|session)
        (not|never)_(go_)?(over|above|past|beyond) (ready|done|finished|in)_by at_the_very_most
        (no|not|nothing)_(bigger|larger|higher|heavier|smaller|cheaper|shorter|further)
        (no|not|nothing)_(farther|sooner|after|before|over|above|under)
        (later|earlier|shorter|bigger|higher|further)_than
        (between|around|about|roughly)_{_NUMBER}_(and_#_)?(words|pages|characters|sentences)
        (between|around|about|roughly)_{_NUMBER}_(and_#_)?(slides) {_NUMBER}_(*_)?(each|apiece)$ allowance
        quota threshold upper_bound stretch_to set_aside earmarked runs_out expires? hand(ed)?_in
        (needs?|wants?|expects?)~(by|before|on)_{_DAY}
        i_(have|get|can_do|can_spare)_(about_)?{_NUMBER}_(hours?|minutes|days)_(a|per|each|on)
        that's_(it|all)$ and_no_more (can't|cannot)_move set_in_stone firm$ (date|venue)_is
        last_(day|date|chance) the_most_(i|we)* first_of_(*ber|*ary|march|april|may|june|july|august)
        can_(spend|spare|afford|pay|manage)
        (we|i)_(have|have_got)_(about_|around_)?(¤_#|#_(k|euros|dollars|pounds)) i've_got_(about_)?¤
        lead_time curfew {_NUMBER}_(hours?|minutes|days|times|sessions|nights)_(a|per|each)_* payable
        net_# lights_out closes_at last_orders rated_(pg|g|r)* check_?out_is fixed_(at|for)
        (is|are)_set_(at|for) ration* no_wiggle maxe[sd]_out tops_out stops?_at ends?_by holds_{_NUMBER}
        seats_{_NUMBER} (longest|most|latest|highest|furthest|all)_(i|we)_can put_aside out_of_reach
        not_a_(cent|penny) locked_in fiscal_year (turn|hand)_*_in
        (exam|wedding|launch|defen[cs]e|hearing|recital|race|move|audit)_(is|takes_place|falls)_(on|in)
        time_slot""",
    "habit": """we_(only_)?(target|support|keep|do|bill|measure|name|store|spell|track|test|cook|eat)
        we_(only_)?(travel|sell|go|put) (we're|we_are|i'm|i_am)_(still_|stuck_)?(on|using|a~(shop|house*))
        runs?_on follows accepts
        (is|are)_(written|stored|named|measured|priced|spelled|called|pinned|done|kept|given)
        (is|are)_(quoted|handled) go(es)?_(in|into|through|to|at|on|under|first|last) gets?_an?
        convention* standard style_guide house_style audience readers? usually normally ^(when|if)
        instead_of ,_not available unavailable (mon|tues|wednes|thurs|fri|satur|sun)days weekends weekdays
        evenings mornings (is|are)_(best|off|told|set_in|aimed|meant) stuck_(on|with)
        (is|are)_for_(*s|family)
        (we|i)_(only_|all_|usually_|generally_|normally_)?(use|write|deploy|follow|call|say)
        (we|i)_(only_|all_|usually_|generally_|normally_)?(ship|pay|code|cook|shop|travel)
        (we|i)_(only_|all_|usually_|generally_|normally_)?(train|bill|charge|think_in|read)
        (we|i)_(only_|all_|usually_|generally_|normally_)?(own)
        (we|i)_(only_|all_|usually_|generally_)?(work_(in|with|on_a_mac|from|nights|#))
        (we|i)_(normally_)?(work_(in|with|on_a_mac|from|nights|#))
        (we|i)_(only_|all_|usually_|generally_|normally_)?(run_(on|everything)) (is|are)_(always|only|all)
        (is|are)_*ed_(in|as|with|by|to|on) counts?$ my_name_is set_to
        (our|the)_(brand|house|company|team|school|journal|client|style)_* ^for_*(_*)?_, ^in_*(_*)?_,
        (?<!script_)(?<!it_)(reads|uses)
        ^^(*_)?*s_(go|get|belong|stay|end|take|need|use|carry|sit|live_in)
        we_(sign|prefer|avoid|refer|address|treat|format|number|tag|label|publish|deliver)
        we_(charge|quote|round|count|report|close|open|meet|release|review|merge|require|host)
        we_(serve|buy|source|stick|abbreviate|capitali[sz]e|invoice|budget|plan|teach|grade)
        we_(mark|cite|build|commit|log|record|operate|speak) go(es)?_out_(in|as|on|from)
        (aimed|targeted|pitched)_at (intended|meant|written)_for geared
        (audience|readers|students|users)_(is|are)""",
    "only": "only exclusively strictly solely nothing_but is_all",
    "form": """bullets? tables? lists tone formal* informal* casual* polite* jargon emojis? emoticons?
        markdown metric imperial celsius fahrenheit units grams kilomet* miles euros dollars pounds utc
        time_?zone english spanish french german british american spelling* commas? dash(es)? exclamation
        headings? short(er)? brief concise simple plain words sentences paragraphs characters pages
        format* style voice tense person tabs spaces quotes *case type_hints docstrings comments
        citations? sources apa mla disclaimers? apolog* preamble fluff filler decimals? lowercase language
        step_by_step spoilers? slang kilos? cups ounces lbs semicolons? passive adverbs adjectives
        clich[eé]s? buzzwords? acronyms? abbreviations? hashtags? swear* profanity jokes? humou?r puns?
        analog* metaphors? caveats? hedging bold italics numbered footnotes? references subject_line
        sign_off greeting wording terminology vocabulary register friendly professional neutral blunt
        direct concisely briefly json yaml csv latex iso am/pm hour_clock indentation naming variables?
        length recap typescript javascript python kotlin rust brackets parentheses""",
    "negation": "not no don't doesn't can't cannot won't isn't aren't nothing none nobody neither without",
    "general": """all every* each any anything answers replies responses explanations examples suggestions
        recipes dates prices amounts times names numbers emails messages drafts things code commits evenly""",
    "amount": "# ¤ per",
    "ours": "i i'm my me we we're our us",
    "me": "i i'm my me your_(answers|replies|responses)",
    "question": """^^(what|what's|why|how|how's|which|who|who's|whose|where|where's)(?!_i_|_we_)
        ^^(is|are|does|did|was|were|isn't|should|shall|can)_(i|we|it|there|th*|my|he|she|an?)
        ^^(could|would|will|am|has)_(i|we|it|there|th*|my|he|she|an?) ^^(do|did|are|have)_(i|you|we|they)
        ^^when_(is|are|do|does|did|should|will|can|was) any_(ideas?|tips|thoughts)""",
    "idiom": """never_?mind no_(worries|problem|idea|rush|clue|luck|way|wonder|thanks) don't_worry
        as_always (don't|do_not)_(really_|quite_)?(know|understand|get|see|remember|follow|think) not_sure
        can't_wait (can't|cannot)_(believe|remember|figure|find|tell|decide|seem)
        never_(knew|thought|heard|been|seen|tried|had)
        always_(wanted|forget|wondered|thought|get|mix|struggle) keep_going you_never_know
        must_(have_(been|*ed)|say|admit) (have|got)_to_(go|run|say|admit)$ not_bad should_have
        late_than_never be_right_back go_on should_(do|be_(fine|enough|ok|it|good))(_it)?$
        (can|could)_never not_(quite|really|exactly|yet|what) didn't_know no_(clue|doubt)
        (have|has)_no_(idea|clue) i_must_(be|have) never_(gets_old|ends)
        must_be_(the|why|a_typo|something|nice) (i|we)_(really_)?should(?!_(mention|say|add)) ^sorry
        ^nothing_*ed waiting_(on|for) ^ignore_(that|this|the_last) ^^nothing_(yet|else|much|major)
        (i've|i_have|i'd|have|had)_(always|never)(?!_(used|coded|studied|cooked|programmed)) i_never_*ed
        (that|this|it)_(can't|cannot)_be don't_(see|find) ^say_(hi|hello|that_again) does_nothing
        ^pretend~(one|a)_question what_we('ve|_have)?_(decided|agreed)""",
    "task": """^(write|draft|give|show|tell|explain|describe|summari[sz]e|translate|list)
        ^(make(?!_sure)|create|find)
        ^(generate|fix|help|suggest|recommend|compare|check|review|rewrite|add|remove|change)
        ^(convert|calculate)
        ^(plan|build|send|look|take_a|walk|try|update|turn|come_up|put_together|shorten)
        ^(expand|continue|move|redo)
        ^(proofread|edit|outline|brainstorm|refactor|debug|pick|remind|break|work_out)
        ^(estimate|rename|swap|replace)
        ^(sketch|prepare|implement|delete|sort|read|run|do_(the|a)|go_(ahead|back|through))
        ^(start|define|rank|quiz) (i|we)_(need|want)_(a|an|some|help|to_know) i'd_like_(a|an|some|to)
        ^(tighten|polish|trim|cut(?!_the_(fluff|jargon))|merge|split|combine|reword|rephrase)
        ^(simplify|clean|tidy|test|search|compute|solve|draw|design|schedule|book|go_over)
        ^(back_to|on_to|onto|next|sum|extract|pull|insert|flip|rework|revise|elaborate)
        ^(clarify|teach|analy[sz]e|evaluate|grade|score|imagine|move_on)
        (i|we)_(also|still|now|just)_need_(a|an|some)""",
    "social": """thanks? thx ty cheers appreciate*
        ^(hi|hello|morning|good_(morning|evening|night)|bye|sorry|wow)
        ^(great|perfect|awesome|nice|cool|excellent|brilliant|lovely|amazing|good|fine|sure)$
        ^(interesting)$ got_it makes_sense
        (looks?|sounds?|reads?|works?)_(good|great|fine|right|much|perfect*|now|well) helpful lol haha*
        ugh oops love_(it|this|that|the) i_like_(it|this|that|the) good_(point|idea|catch|call) exactly
        lifesaver well_done see_you fair_enough
        (that's|that_is|this_is)_(much|great|perfect|better|really)""",
    "past": """was were(?!_(on|a|using)) wasn't had did didn't went came took made saw said told sent
        bought found thought forgot broke ran wrote spent met left gave felt began lost ate kept used_to
        couldn't (i|we|he|she|it|they|that|who)_(just_|finally_|already_|also_|once_)?(?!need)*ed
        ^^(my|the|our)_*_(?!need)*ed yesterday ago last_(night|week*|month|year|time|summer|*day)
        (i've|we've|have|has)_(just|been|already) (always|never)_(?!need|exceed|proceed|feed|embed)*ed
        *_*ed_(it|me|us|back|up|out) seemed (?<!ve_)(?<!ive_)got(?!_to)""",
    "moment": """today tonight this_(morning|afternoon|evening|time|once) right_now at_the_moment for_now
        currently tomorrow later yet again finally so_far lately recently a_(sec*|minute|moment|bit) tired
        now(?!_on) just(?!_(me|the|call|use|give|keep)) still already soon almost nearly halfway
        this_(week*|month) in_*_minutes after_(lunch|dinner|work) for_(hours|ages|days|weeks)
        all_(day|morning|week|night) once_more one_more another next_up about_to starting_to at_last
        meanwhile suddenly these_days to_go$ by_now quick(ly)?""",
    "musing": """i_(think|guess|wonder|suppose|hope|feel|believe|see|suspect|bet) maybe perhaps probably
        might seems? apparently hopefully wondering curious funny weird strange honestly somehow""",
    "story": """(i'm|i_am|we're|we_are|is|are|it's|he's|she's|they're)_(?!using|*thing)*ing
        there('s|_is|_are) i'll i_will we'll let_me here('s|_is|_are) keeps_*ing fails crashes throws
        returns shows says lives? located years_old consists population capital famous known ^^still
        still_(*s|not|no) already let_me_(check|ask|think|see|try)""",
    "pointing": """^^(that|that's|this|it|it's|these|those) (this|that)_one (this|that)$
        the_(first|second|third|last|next|previous|above|following) ^*_(this|these)""",
    "place": """here in_(this|our|my)_(house*|team|repo|project|company|codebase|office|family|kitchen)
        in_(this|our|my)_(shop|lab) at_(home|work) (is|are)_in""",
    "order": """first~(then|after*|later|second|last) before_(you|any*|giving|*ing)
        (up_front|at_the_(top|end|start|bottom)) *s_over_*s""",
    "reason": ",_so(?!_(i|we|far)_) because therefore which_means otherwise ,_since",
    "date": f"{_MONTH}_(the_)?# #_(st_|nd_|rd_|th_)?(of_)?{_MONTH} the_#_(st|nd|rd|th)",
    "money": "¤ (euros?|dollars?|pounds|bucks|quid|grand|usd|eur|gbp) #_k",
    "trouble": """errors? bugs? crash* fail* compile loads? loading broken shows_up happens stuck$
        exception (doesn't|isn't|not|won't)_(work*|start|open|run|add_up|match)
        (looks?|feels?|seems?|sounds?)_(off|wrong|odd|a_*|too) can't_get weather raining freezing boiling
        logs? stack_trace clicked nothing_(happen*|changed|works|shows) response output i_get_(a|an)
        returns empty blank click* same_error typo wrong misread""",
    "object": """into_an? the_same
        (the|this|that)_(first|second|third|last)_(one|option|version|paragraph|line|idea)
        (the|this|that)_(first|second|third|last)_(draft) ^put_(that|this|it|these|those)_(in|into)
        (put|use|turn|make|keep|leave|format|do)_(that|this|these|those|them)(?!_(in_mind|project|chat|conversation|whole|confidential|private|between|short|brief|under|simple))""",
    "fact": f"""(is|it's|he's|she's|i'm|i_am)_(an?|my)_
        (has|have|contains?|covers?|includes)_(about_|around_|roughly_|over_)?{_NUMBER}
        (is|are)_(mostly|mainly|about|near|next_to|from|on_the|at_the|in_the|spread|based)
        (is|are)_(quite|pretty|really|very|a_bit)
        i_(run|manage|teach|study|live|work_(as|at|for)|own_a_(small|little)) we_(sell|make|live|opened)
        most_of takes_(about|around) first_time minutes_(from|away) (is|are)_{_NUMBER}$
        (is|it's|he's|she's|i'm|i_am)_(an?|my)
        i_work_(in|for|at)_(?!metric|python|*script|euros|dollars|utc|english)*
        we_(get|have)_(about|around|roughly) been_with""",
    "routine": "we_(?!are|were|have|had|did|will|went|got|just|met|made|took|saw|need|live|*ed_)*",
    "heading": """(my|ground|few|some|two|three|these|following)_(*_)?(rules|things|preferences)
        (my|ground|few|some|two|three|these|following)_(*_)?(constraints|requirements)
        ^^(rules?|constraints?|requirements|preferences) keep_in_mind remember from_now_on going_forward
        what_i_(need|want|expect) about_me (my|our)_(situation|setup|constraints) to_(know|note)
        house_rules""",
    "document": """e?mail message letter text note memo article document doc post review comment log logs
        error output contract clause lease policy notice ad listing description draft paragraph excerpt
        passage section readme transcript recipe instructions guidelines handbook manual ticket reply
        feedback snippet page brief terms guide spec notes minutes forum thread website blurb announcement
        newsletter agreement report summary comments copy slack faq docs""",
    "presenting": "here('s|_is|_are|_it) below following past(e|ed|ing) attached this_is copied got_this",
    "source": """says? said wrote writes reads sent received pasted pasting forward(ed|ing) copied states
        replied got_this found_this got_from (i_)?read_(this|online|somewhere) saw_this came_across
        quoting quote_from excerpt_from (this|it)_is_from""",
    "greeting": "^^(team|all|everyone)$ ^^(dear|hi|hello|hey|good_morning)_(?!there|again|assistant|,|¶)*",
    "signoff": "regards sincerely ^^(best|cheers|yours|warmly)$ best_wishes ^^(many_)?thanks$ ^^thank_you$",
    "denial": """avoid can't cannot mustn't shouldn't don't_ever don't do_not never not no_longer no_more
        no stop""",
    "neutral": """use using always from_now_on going_forward any_?more now again after_all instead please
        actually ever any the a an you we i can may should must do (is|are)_(fine|ok|okay|allowed)
        feel_free_to it's_(fine|ok|okay)_to is_now(?=_never)""",
    "shown": """these those that's (that|it)$
        the_(*_)?(second|third|fourth|last|previous|next|other|new|old) attempt above earlier
        your_(suggestion|idea|draft|list|plan|point|last) ^^(that|it|it's)
        this(?!_(project|repo|house*|team|chat|conversation|whole|course|trip|book|codebase|job|class|thread|blog|novel|campaign))
        that_(one|was) version(?!_#)""",
    "verdict": """good great nice lovely beautiful* gorgeous fun funny hilarious cute clever neat solid
        close closer better_than_i (harder|easier|worse|longer)_than_(i|expected|it)
        much_(better|clearer|nicer) tricky weird odd surpris* interesting fascinating impress* plausible
        reasonable useful mess messy disaster nightmare chaos crazy wild amazing terrible awful
        (looks?|sounds?|feels?|seems?) a_(bit|little|lot) pretty_* kind_of so_(much|many|good|glad) what_a
        quite such_a too$""",
    "scene": """rain* snow* sunny windy storm* weather hot cold freezing outside coffee tea lunch break
        nap sleep* asleep awake woke hungry exhausted tired nervous excited happy glad relieved proud
        worried stressed thrilled brain head headache laugh* smil* cry* loud noisy quiet busy packed
        traffic keyboard desk couch sofa window door phone_* battery wifi sick flu luck* brb""",
    "person": """(my|our)_(*_)?(sister|brother|mum|mom|mother|dad|father|wife|husband|partner|son|daughter|kids?|baby)
        (my|our|the)_(neighbou?rs?|colleagues?|coworkers?|friends?|cat|dog|grand*|aunt|uncle|cousin|roommate|flatmate)
        he she everyone everybody someone somebody people""",
    "quirk": """(always|never)_(*_)?(late|forget*|lose*|laugh*|say*|said|joke*|complain*|tease*|remember*|manage*|seem*|stop*|end*|fail*|know*|listen*|happen*)
        (always|never)_(gets?|makes?|takes?|feels?|finds?|comes?|answers|returns|thinks?|so|a|the|such|been|was|*ed|*ing)
        (would|could|'d)_never never_would (it|there)('s|_is)?_(always|never)
        only_(just|*ed|took|got|had|a_(few|bit|little)|one_more|*_more|my|now)
        must_(be_(tired|so|getting|hard|the|a)|have)""",
    "single": """^*_(me_|us_|up_|together_|out_)?(a|an|some|one|two|three|four|five|ten|#|another)_*
        (a|an)_(short|quick|brief|few|couple|sample|rough)""",
    "generic": """^*_(me_)?(your_|my_|all_|any_)?(?!(this|his|us|its|as|is|was)_)*s_*
        ^^(?!(this|his|its|thanks|it's|that's|let's|looks|sounds|seems|makes|works|there's|here's)_)*s
        (each|every|any)_* (things|anything|everything|whatever)
        your_(work*|reasoning|sources|answers?|replies|steps)""",
    "passive": """(is|are|gets?|be)_(not_|always_|all_)?(*ed|written|kept|done|given|shown|paid|made|set|told|held|built|sent|spelt)_(in|as|with|by|to|on|at|for|per|from|using)""",
    "quantity": """(#|*teen|*ty|two|three|four|five|six|seven|eight|nine|ten|twelve|half_an?|an|one)_(*_)?(hundred|thousand|words?|pages?|minutes?|hours?|slides|lines|sentences|characters|people|guests|servings|percent|%|kg|kilos|gb|mb|km|miles|calories|grams|cm|metres|meters)
        (a|per)_(day|week|month|night|year) hundred thousand""",
    "calendar": """(mon|tues|wednes|thurs|fri|satur|sun)days? january february march april june july
        august september october november december weekends? weekdays?""",
    "condition": "when if whenever unless before after even_if instead rather_than",
    "role": """client clients boss manager supervisor advisor professor editor publisher committee board
        reviewers? landlord doctor physio dietitian lawyer legal compliance auditors? funder journal
        school company brand readers? audience students customers? users hoa council teacher examiners?""",
    "change": """any_?more no_longer after_all (can|may)_(now_)?(use|include|suggest|mention|add)
        (is|are)_(fine|ok|okay|allowed)_(now|again)
        (budget|deadline|limit|cap|date)~(now|changed|moved|went_(up|down)|raised|cut|extended|pushed)
        changed_my_mind scratch_that forget_(what_i_said|the_*_rule) (we|i)_(do_)?use~now we_now_*
        (switched|moved|migrated)_(back_)?to""",
}
