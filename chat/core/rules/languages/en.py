"""English."""

_DAY = """((mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july|august|\
september|october|november|december|noon|midnight|christmas|easter|eod|end_of|#)"""
_NUMBER = "(¤_)?(#|one|two|three|four|five|six|seven|eight|nine|ten|twelve|*teen|twenty|thirty|fifty|half)"

CUES = {
    "common": """the a an i you we it is are to of and in on for my our me that this with not no do don't
        be have has can what how please was at as so if or by use all am i'm it's your they he she""",
    "filler": """and but so oh ok okay well also just now then actually hey yes yeah right plus um again
        (can|could|would|will)_you i('d|_would)_like_you_to i_(want|need)_you_to try_(to|and) let's lets""",
    "polite": "please pls plz kindly",
    "aside": """btw by_the_way fyi for_the_record for_(context|reference) (just_)?so_you_know heads_up
        ^anyway ^^also oh_(,_)?and one_(more|other|last)_thing ^note(_that)? ^important ^reminder
        before_i_forget ^ps n\\.?b""",
    "request": "(can|could|would|will)_(you|u|we) would_you_mind",
    "standing": """from_(now|here|this_point|today)(_on*)? (going|moving)_forward in_(the_)?future
        henceforth whenever wherever (every|each|any)_time anytime as_a_rule by_default at_all_times
        throughout (keep|bear)_in_mind ^remember don't_forget for_the_rest_of no_matter
        under_(no|any)_circumstances (house|ground|hard|golden|one|the|our|my|standing)_rule policy
        non_negotiable no_exceptions (whole|entire)_(chat|conversation|thread)
        in_this_(chat|conversation|thread) in_general (when|if)_you_(?!were|said|can$)* if_in_doubt
        when_in_doubt unless until_(i|further) make_sure ^ensure be_sure without_(asking|exception)
        instead_from regardless""",
    "always": "always never ever",
    "ban": """^(don't|do_not|never|avoid|stop|quit|skip|omit|exclude|refrain|drop_the|spare_me|cut_the|lose_the)
        ^no_(?!,|¶|i_|it|that|the_|one_|wait)* ^nothing ^none_of ^not_too ^without leave~(out|alone)
        stay_(away|out|off) steer_clear off_limits off_the_table out_of_(the_question|scope|bounds) no_go
        forbid* prohibit* ban(s|ned)? (not|n't|*n't)_(allowed|permitted|an_option|acceptable|welcome)
        (is|are)_out$ go_easy hands_off (must|should|may|can)_(not|never) mustn't shouldn't
        (can't|cannot)_(be|use|eat|have|do|afford|go|take|spend)
        (we|i)_(don't|do_not|never|won't|can't|cannot)_(use|do|eat|drink|want|allow|work|ship|drive|own|have|fly|say)
        (is|are)_(frozen|confidential|private|secret|locked|fixed|read_only) deal_?breaker no_need""",
    "manner": """^(use|keep|stick|stay|be|assume|treat|prefer|favou?r|default|follow|address|refer|spell|cite)
        ^(answer|reply|respond|speak|talk|format|round|express|quote|prioriti[sz]e|aim|limit|cap|indent|flag)
        ^(mark|label|prefix|wrap|sign|end|begin|lead|put|include|leave|go_with|target|focus|match|ask|warn)
        ^(bold|number|capitali[sz]e|preserve|maintain|store|log|state|base|pitch|err|correct_m[ey]|switch_to)
        (call|address)_me i_go_by refer_to_(me|us)
        ^write_(in|to_me|for|like|as|it_in|every*|all|*s_(in|as|with))
        ^(give|show|list|write|explain|report|display|send)~(in_(metric|grams|euros|dollars|plain|simple)|first$)
        ^(start|finish|open|close)~with ^(give|show|list|write|report)_(me_)?(all_)?(the_)?*s_(in|as|with)
        ^explain_(things|everything|like) ^check_with (can|may)_(now_)?use feel_free""",
    "duty": """must (has|have|got)_to
        (needs?|ought)_to_(be|stay|fit|work|run|have|go|remain|include|support) should(?!_i) shall
        requir(es?|ed|ements?) mandatory compulsory obligat* insists? expects? demands? supposed_to
        (is|are)_to_be essential crucial important matters? priority comes?_first
        (i|we)_(want|need)_(all|every*|each|*s_(in|to|as|with)) needs stays? remains?
        (is|are)_(fine|ok|okay|allowed)_(now|again|after_all)""",
    "taste": """prefer* rather hates? dislikes? detests? loathes?
        (can't|cannot)_(stand|bear|handle|tolerate)
        (don't|doesn't|do_not|does_not|won't)_(like|want|care_for|enjoy|eat|drink|read|accept|touch|allow|tolerate)
        not_(a_(big_)?fan|keen|into|comfortable) (i|we)_(really_)?(like|love)_(my|it_when|*s|to) likes
        wants allerg* intoleran* vegan vegetarian pescatarian halal kosher gluten lactose c(o)?eliac
        diabet* pregnant wheelchair colou?r_?blind dyslexi* adhd screen_reader asthma* deaf beginner
        novice new_to (afraid|scared|terrified)_of *sick$ annoys? bothers? irritates? drives?_me
        gives?_me_(a_)?(headache*|migraine*) works?_(best|better)_for (learn|work|think)_(best|better)
        easier_(for_me|to_read) pronouns bad_(knee|back|hip|shoulder)s? refuses? sensitive_to pet_peeve
        makes?_me""",
    "limit": f"""at_(most|least|the_latest) max maximum minimum tops$
        (no|not)_(more|less|later|longer|earlier|fewer)
        (under|below|within|up_to|over|above|beyond|past)_{_NUMBER}
        (more|less|longer|fewer)_than_{_NUMBER} or_(less|fewer|under) budget* deadlines? due(?!_to)
        limit(s|ed)? cap(s|ped)? ceiling cut_?off exceeds?
        (by|before|until|till)_(the_|next_|this_)?{_DAY} to_spend afford to_work_with hard_stop word_count
        (launch*|ships?|go(es)?_live|submi*|closes?|freeze)~{_DAY} fit_(on|in|into) only_(have|got)""",
    "habit": """(we|i)_(only_|all_|usually_|generally_|normally_)?(use|run|write|deploy|follow|work|call|say|ship|pay)
        we_(only_)?(target|support|keep|do|bill|measure|name|store|spell|track|test|cook|eat|travel|sell|go|put)
        (we're|we_are|i'm|i_am)_(still_|stuck_)?(on|using|a~(shop|house*)) uses runs?_on follows reads
        accepts
        (is|are)_(written|stored|named|measured|priced|spelled|called|pinned|done|kept|given|quoted|handled)
        go(es)?_(in|into|through|to|at|on|under|first|last) gets?_an? convention* standard style_guide
        house_style audience readers? (is|are)_in around_here here$
        in_(this|our)_(house|team|repo|project|company|codebase) usually normally ^(when|if) instead_of
        ,_not available unavailable (is|are)_(enough|plenty|best|off|for)
        (mon|tues|wednes|thurs|fri|satur|sun)days weekends weekdays evenings mornings""",
    "only": "only exclusively strictly solely nothing_but is_all",
    "form": """bullets? tables? lists tone formal* informal* casual* polite* jargon emojis? emoticons?
        markdown metric imperial celsius fahrenheit units grams kilomet* miles euros dollars pounds utc
        time_?zone english spanish french german british american spelling* commas? dash(es)? exclamation
        headings? short(er)? brief concise simple plain words sentences paragraphs characters pages
        format* style voice tense person tabs spaces quotes *case type_hints docstrings comments
        citations? sources apa mla disclaimers? apolog* preamble fluff filler decimals? lowercase language
        step_by_step spoilers? slang""",
    "negation": "not no don't doesn't can't cannot won't isn't aren't nothing none nobody neither without",
    "general": """all every* each any anything answers replies responses explanations examples suggestions
        recipes dates prices amounts times names numbers emails messages drafts things code commits""",
    "amount": "# ¤ per",
    "ours": "i i'm my me we we're our us",
    "me": "i i'm my me your_(answers|replies|responses)",
    "question": """^^(what|what's|why|how|how's|which|who|who's|whose|where|where's)(?!_i_|_we_)
        ^^(is|are|does|did|was|were|isn't|should|shall|can|could|would|will|am|has)_(i|we|it|there|th*|my|he|she|an?)
        ^^(do|did|are|have)_(i|you|we|they) ^^when_(is|are|do|does|did|should|will|can|was)
        any_(ideas?|tips|thoughts)""",
    "idiom": """never_?mind no_(worries|problem|idea|rush|clue|luck|way|wonder|thanks) don't_worry
        as_always (don't|do_not)_(really_|quite_)?(know|understand|get|see|remember|follow|think) not_sure
        can't_wait (can't|cannot)_(believe|remember|figure|find|tell|decide|seem)
        never_(knew|thought|heard|been|seen|tried|had) (i've|i_have|i'd|have|had)_(always|never)
        always_(wanted|forget|wondered|thought|get|mix|struggle) keep_going you_never_know
        must_(have_(been|*ed)|say|admit) (have|got)_to_(go|run|say|admit)$ not_bad should_have
        late_than_never be_right_back go_on""",
    "task": """^(write|draft|give|show|tell|explain|describe|summari[sz]e|translate|list|make(?!_sure)|create|find)
        ^(generate|fix|help|suggest|recommend|compare|check|review|rewrite|add|remove|change|convert|calculate)
        ^(plan|build|send|look|take_a|walk|try|update|turn|come_up|put_together|shorten|expand|continue|move|redo)
        ^(proofread|edit|outline|brainstorm|refactor|debug|pick|remind|break|work_out|estimate|rename|swap|replace)
        ^(sketch|prepare|implement|delete|sort|read|run|do_(the|a)|go_(ahead|back|through)|start|define|rank|quiz)
        (i|we)_(need|want)_(a|an|some|help|to_know) i'd_like_(a|an|some|to)""",
    "social": """thanks? thx ty cheers appreciate*
        ^(hi|hello|morning|good_(morning|evening|night)|bye|sorry|wow)
        ^(great|perfect|awesome|nice|cool|excellent|brilliant|lovely|amazing|good|fine|sure|interesting)$
        got_it makes_sense (looks?|sounds?|reads?|works?)_(good|great|fine|right|much|perfect*|now|well)
        helpful lol haha* ugh oops love_(it|this|that|the) i_like_(it|this|that|the)
        good_(point|idea|catch|call) exactly lifesaver well_done see_you fair_enough
        (that's|that_is|this_is)_(much|great|perfect|better|really)""",
    "past": """was were(?!_(on|a|using)) wasn't had did didn't went got(?!_to) came took made saw said
        told sent bought found thought forgot broke ran wrote spent met left gave felt began lost ate kept
        used_to couldn't (i|we|he|she|it|they|that|who)_(just_|finally_|already_|also_|once_)?(?!need)*ed
        ^^(my|the|our)_*_(?!need)*ed yesterday ago last_(night|week*|month|year|time|summer|*day)
        (i've|we've|have|has)_(just|been|already)""",
    "moment": """today tonight this_(morning|afternoon|evening|time|once) right_now at_the_moment for_now
        currently tomorrow later yet still already again finally so_far lately recently
        a_(sec*|minute|moment|bit) tired""",
    "musing": """i_(think|guess|wonder|suppose|hope|feel|believe|see|suspect|bet) maybe perhaps probably
        might seems? apparently hopefully wondering curious funny weird strange honestly somehow""",
    "story": """(i'm|i_am|we're|we_are|is|are|it's|he's|she's|they're)_(?!using|*thing)*ing
        there('s|_is|_are) i'll i_will we'll let_me here('s|_is|_are) keeps_*ing fails crashes throws
        returns shows says lives? located years_old consists population capital famous known""",
    "pointing": """^^(that|that's|this|it|it's|these|those) (this|that)_one (this|that)$
        the_(first|second|third|last|next|previous|above|following)""",
    "heading": """(my|ground|few|some|two|three|these|following)_(*_)?(rules|things|preferences|constraints|requirements)
        ^^(rules?|constraints?|requirements|preferences) keep_in_mind remember from_now_on going_forward""",
    "document": """e?mail message letter text note memo article document doc post review comment log logs
        error output contract clause lease policy notice ad listing description draft paragraph excerpt
        passage section readme transcript recipe instructions guidelines handbook manual ticket reply
        feedback snippet page brief terms""",
    "presenting": "here('s|_is|_are|_it) below following past(e|ed|ing) attached this_is copied got_this",
    "source": """says? said wrote writes reads sent received pasted pasting forward(ed|ing) copied states
        replied""",
    "greeting": "^^(dear|hi|hello|hey|good_morning) ^^(team|all|everyone)$",
    "signoff": "regards sincerely ^^(best|cheers|yours|warmly)$ best_wishes",
    "denial": "don't do_not never not no_longer no stop avoid can't cannot mustn't shouldn't",
    "neutral": """use using always from_now_on going_forward any_?more now again after_all instead please
        actually ever any the a an you we i can may should must do (is|are)_(fine|ok|okay|allowed)
        feel_free_to it's_(fine|ok|okay)_to""",
}
