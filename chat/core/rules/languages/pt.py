"""Portuguese."""

_DAY = "(segunda|terça|quarta|quinta|sexta|sábado|domingo|dia|#|fim|final|meio|natal)"
_NUMBER = "(r_)?(¤_)?(#|uma?|dois|duas|três|quatro|cinco|seis|oito|dez|quinze|vinte|trinta|cem|mil|meia)"

CUES = {
    "common": """o a os as um uma de do da dos das que e em é são não por para pra com sem meu minha me se
        no na nos nas ao eu você vc muito mas como mais está tem isso isto sou tenho já nada ou quando
        aqui só tudo ele ela sua seu pelo pela""",
    "filler": """e mas ah bom olha agora também então ok sim tá beleza
        (você_)?(pode|podes|poderia|consegue)(_me)? (tente|tenta|procure)
        (quero|preciso|gostaria)_que(_você)? não(?=_,)""",
    "polite": "por_favor pfv? por_gentileza se_faz_favor",
    "aside": """aliás a_propósito outra_coisa uma_coisa ^importante ^obs ^detalhe ^atenção
        só_(pra|para)_*r já_agora antes_que_eu_esqueça ^enfim ^^além_disso""",
    "request": "^(você_)?(pode|podes|poderia|consegue)",
    "standing": """a_partir_de_(agora|hoje) em_diante daqui_(pra|para)_(a_)?frente (toda|cada)_vez_que
        sempre_que por_padrão ^lembr(e|a|ando) não_(se_|te_)?esqueças? em_(conta|mente) hipótese
        de_jeito_nenhum sem_exceç* regra norma política(?=_(é|diz)) (nossa|por)_política inegociável certifique ^garanta
        (quando|se)_(você_)?(não_)?(me_)?(for|*[aei]r|*res) a_menos_que na_dúvida em_geral conversa_toda
        toda_a_conversa combinamos decidimos ficou_(combinado|decidido)
        ^(tod[oa]s?|tudo|cada|qualquer)_(?!bem|certo|mundo|ok|claro)*
        (em|para|pra)_(tod[oa]s|cada|qualquer) ^(só|somente|apenas) saiba_que""",
    "always": "sempre nunca jamais",
    "ban": """^(não|nunca|jamais)_(me_|nos_)?(?!(é|sei|tem|está|funciona|consegue)_)*(e|a|es|as)
        ^(não|nunca|jamais)_(me_|nos_)?(?!(parece|era|estava)_)*(e|a|es|as) ^evit* ^nada_(de|que|com) ^sem
        ^zero ^par[ae]_de ^nenhum* ^nem ^esque(ça|ce) proibid* vetad* descartad* fora_de não_se_* não_*mos
        não_(pode|podem|deve|devem|precisa) gente_não confidencia* sigilos*
        não_(posso|quero|como|bebo|tomo|uso|tenho|dirijo|trabalho) não_(é|são)_(uma_)?(opção|permitid*)
        nem_pensar ^então_(nada|sem|não) nada_de de_não_*r não_(dá|rola|serve|servem|vale|valem|cabe)
        bloquead* tabu ilegal fica*_(como|de_fora|entre_nós) não_tem_como pode_(pular|omitir|dispensar)
        ^dispens* não_(tem|há) impede* exclui inviável impossível""",
    "manner": """^(us[ae]|utiliz[ae]|mantenha|mantém|respond[ae]|fal[ae]|seja|sê|siga|segue)
        ^(respeit[ae]|assum[ae]) ^(me_)?(cham[ae]|trat[ae]|avis[ae]|pergunt[ae]|corrija_m*)
        ^(consider[ae]|prioriz[ae]|cit[ae]|arredond[ae])
        ^(inclu[ai]|indi(que|ca)|marque|assin[ae]|termin[ae]|comece|colo(que|ca)|deix[ae])
        ^(limit[ae]|foque|prefira) ^(usar|manter|responder|falar|chamar|tratar)
        ^escrev[ae]_(em|com|para|como|tud*|[oa]s|de_forma) ^vá_direto
        ^(me_)?(dê|dá|mostr[ae]|expli*|pass[ae])_(as|os|tudo)~(em|com|como)
        ^(diga_se|escolha|opte|aja|separe|agrupe|destaque|comente|documente|mencione|ofereça)
        ^(apresente|reserve|espere|confirme|adapte|numere|adote)
        ^(*_){1,4}em_(gramas|quilos|euros|reais|dólares|inglês|português|negrito|m*sculas?)
        ^(*_){1,4}em_(formato)""",
    "duty": """deve devem devemos deverá* devo (tem|têm|temos|tenho|tens)_(que|de) precisa precisam
        precisamos obrigatóri* exig* requer* requisito* imprescindív* necessári* fundamental essencial
        importante insiste prioridade faz_questão pedem?
        (quero|preciso|queremos)_(d?[oa]s|tud*|tod*|que_([oa]s|tod*|tudo|cada))""",
    "taste": """prefi* prefer* odei* detest*
        não_(suport[oa]|aguent[oa]|toler[oa]|come|lê|aceita*|gost(o|a|am|amos)) gosto_(de|que|quando)
        gosta_de me_(irrita*|incomoda*|cansa*) alergi* alérgic* intoleran* intolerância vegan* vegetarian*
        celíac* diabétic* glúten lactose halal grávida cadeira_de_rodas cadeirante daltônic* disléxi*
        dislexia iniciante leig[oa] leitor_de_tela medo pavor enjoo nada_de quer querem
        (entendo|aprendo)_melhor demais me_(perco|confunde*|distrai*|atrapalha*)
        não_(deixa|permite|admite|quer|entra) não_(estou|fico)_disponível inútil (é|são)_um_problema
        faz*_mal andador muletas? bengala carrinho artrose enxaqueca epilep* autis* hipertens*
        pressão_alta colesterol lesão cirurgia remédio
        não_(sou|é|são)_(técnic*|especialista|programador*|da_área|muito|fã) valoriz[oa] gostaria_que
        me_ajuda_(quando|muito) ideal rigoros* exigente implica me_chamo meu_nome não_curt[oe]
        queria_*s_mais (tira|desconta)_pontos? malvist* mal_vist* enjoa funcionam?_melhor
        não_(é|são)_(pra|para)_mim me_(entedia*|dá_sono|estressa*|deixa) leig[oa]s do_zero
        não_entendo_(nada|de)""",
    "limit": f"""máxim* máx mínim* teto limite* orçamento prazo verba mais_tardar ultrapass* exced*
        estourar (menos|mais|abaixo|acima|passar|passe)_de_{_NUMBER} até_(o_|a_|às_)?({_DAY}|{_NUMBER})
        entreg*~{_DAY} vence* antes_d[aeo]s?_{_DAY} gastar ou_menos caber caiba
        (tenho|temos)_(r_)?(¤_#|#_(¤|euros|reais)) basta* suficiente* no_total (para|pra)_tudo
        por_(pessoa|noite|dia|semana|mês|vez) pront[oa]_(até|antes) (depois|antes)_das inadiável margem
        (quer|precisa|espera|é)~(no_dia|para_(o_dia_)?#) entre_#_e_# #_(palavras|caracteres) disponíve*
        último_dia fechad[oa]_em fixad* limitad*""",
    "habit": """usamos utilizamos trabalhamos escrevemos seguimos chamamos cobramos medimos uso
        a_gente_(só_)?*[ae] estamos_n[oa] vão vai_(em|n[oa]) ficam? usam? roda lê leem aceitam? público
        leitores padrão normalmente costum* ^(quando|se) (em_vez|no_lugar)_de ,_não ^(os|as|tudo)~em
        (às|as|aos|nas)_(segundas|terças|quartas|quintas|sextas|*dos) pres[oa]s?_n[oa] (é|são)_em cozinho
        viajo treino leio levam valem dizemos tratamos fazemos assinamos pagamos guardamos publicamos
        comemos cozinhamos viajamos fechamos preferimos evitamos voltad[oa]s?_(para|a) destinad[oa]s?""",
    "only": "só somente apenas exclusivamente",
    "form": """tópicos marcadores listas tom formal* informal* jarg* gírias? emojis? métric* celsius
        unidades gramas quilômetros euros dólares reais português inglês curt[oa]s breves? concis*
        diret[oa]s? objetiv[oa]s simples palavras frases parágrafos caracteres páginas formato estilo
        pessoa aspas maiúsculas minúsculas exclamaç* comentários fontes abnt decimais enrolação rodeios
        horário linguagem negrito tabelas passiva advérbios adjetivos clichês siglas abreviações hashtags
        palavr(ão|ões) piadas humor metáforas títulos assunto vocabulário profissional neutro json
        variáve* travess* quilos xícaras""",
    "negation": "não nem nada ninguém nenhum* sem",
    "general": """tod[oa]s? tudo cada qualquer respostas explicações exemplos receitas datas preços
        valores nomes textos mensagens quantidades medidas código""",
    "amount": "# ¤",
    "ours": "meus? minhas? me eu sou tenho noss* *mos gente",
    "me": "meus? minhas? me eu sou tenho suas_respostas",
    "question": """^^(o_que|qual|quais|quant[oa]s?|onde|quem|por_que|será_que)
        ^^(como_(é|faço|eu|posso|funciona|se))""",
    "idiom": """não_(se|te)_preocupe* não_(importa|faz_mal|tem_problema) sem_problema*
        não_tenho_(certeza|ideia) não_(sei|entendo|entendi|sabia|lembro|vejo|acho|acredito)(?!_nada)
        nunca_(tinha|vi|fui|pensei|ouvi|fiz) sempre_(quis|tive|achei|esqueço|confundo) como_sempre
        nada_mal tenho_(que|de)_(ir|sair) não_(é|era)_(bem|exatamente|isso) deve_ser_(isso|por|um)
        nunca_(lembro|sei) ^deixa_eu nem_sei não_esperava esperando ^desculp*""",
    "task": """^(me_)?(escrev[ae]|redi[jg]*|dê|dá|diga|diz|faça|faz|expli(que|ca)|resum[ae]|traduz*)
        ^(me_)?(revis[ae]|corri*)
        ^(me_)?(cri[ae]|ger[ae]|ajud[ae]|sug[ie]r[ae]|recomend[ae]|compar[ae]|adicion[ae])
        ^(me_)?(acrescent[ae]|tir[ae])
        ^(me_)?(mud[ae]|tro(que|ca)|calcul[ae]|prepar[ae]|mostr[ae]|mont[ae]|list[ae])
        ^(me_)?(reescrev[ae]|convert[ae])
        ^(organiz[ae]|encurt[ae]|descrev[ae]|analis[ae]|verifi*|confir[ae]|continu[ae]|vamos)
        ^(remov[ae]|transform[ae]) (preciso_de|quero|queria)_(um|uma|ajuda|saber)
        ^(enxug[au]*|voltando|cort[ae]|junt[ae]|divid[ae]|reformul[ae]|simplifi*|resolv[ae])
        ^(extrai*|insir[ae]|avali[ae]|imagin[ae]|desenvolv[ae]|substitu*|planej[ae])
        ^(melhor[ae]|elabor[ae]) também_preciso""",
    "social": """obrigad[oa] valeu ^(oi|olá|bom_dia|boa_(tarde|noite)|desculp*|nossa|ufa) perfeito ótimo
        excelente kk* haha* rs* entendi faz_sentido adorei gostei muito_(bom|útil) boa_ideia
        até_(logo|amanhã|mais) show bem_melhor tem_razão legal""",
    "past": """(?!estou|sou|vou)*[a-z][a-z]ou (?!sei|lei)*ei *(aram|eram|iram) *ava *avam
        *[a-z][a-z](eu|iu) fui foi fomos era estive tive teve fiz fez fizemos disse tinha vi li recebi
        ontem passad[oa] há_(um*|dois|#|anos) fazia* dizia* podia* ia recebemos""",
    "moment": """hoje agora_mesmo (neste|no)_momento (desta|dessa)_vez por_enquanto amanhã depois ainda já
        de_novo finalmente ultimamente um_(momento|pouco|segundo) cansad* agora(?!_em_diante) quase logo
        essa_semana esta_semana daqui_a acabei_de acabou_de mais_uma?""",
    "musing": "acho suponho talvez parece tomara espero curioso estranho engraçado sinceramente",
    "story": "(estou|tô|estamos|está|tá|estão)_(*ndo|a_*r) há vou aparece moram? moro anos se_chama capital",
    "pointing": "^^(isso|isto|esse|essa|este|esta) (isso|isto)$ [oa]_(primeir*|segund*|terceir*|últim*)",
    "spelling": "*ção *ções *ã* *õ* *nh[oa]* *lh[oa]* *dade",
    "place": "aqui em_casa n(o|este|esse)_(time|projeto) na_(empresa|equipe|equipa)",
    "order": "primeiro~depois no_(início|começo|final|fim) antes_de_*r",
    "reason": ",_então por_isso portanto porque já_que",
    "date": """#_de_(janeiro|fevereiro|março|abril|maio|junho|julho|agosto|setembro|outubro|novembro)
        #_de_(dezembro) dia_# #_o_de_*""",
    "money": "¤ euros reais dólares",
    "trouble": "erros? falh* carrega funciona compila abre bate calor frio chovendo logs?",
    "object": "(colo*|põe|deix*|us[ae]|pass[ae])_(isso|isto|ess[ae]) o_mesmo",
    "fact": f"""(é|sou)_(um|uma|meu|minha) (tem|têm|tenho|temos|somos|cobre|inclui)_(uns_|umas_)?{_NUMBER}
        (fica|está|estou)_(n[oa]|em|a|perto) dou_aula trabalho_como a_maioria primeira_vez demora chega*""",
    "routine": "(?!somos|estamos|vamos|temos|fomos|*[úx][il]*)*(amos|emos|imos) trabalho",
    "heading": """(minhas|umas|algumas|estas)_(regras|coisas|preferências|condições) ^^(regras|requisitos)
        em_mente""",
    "document": """e?mail mensagem carta texto nota artigo documento avaliação comentário erro log
        contrato cláusula aviso anúncio comunicado rascunho parágrafo trecho receita instruções manual
        edital regulamento""",
    "presenting": "aqui segue colo colei colar abaixo seguinte olha este_é esse_é",
    "source": "diz dizem disse escreveu mand(ou|aram) envi(ou|aram) chegou recebi colei copiei respondeu",
    "greeting": "^^(prezad*|car[oa]s?) ^^(olá|oi|bom_dia|boa_tarde)_(,_)?(?!,|¶)*",
    "signoff": "atenciosamente abraços? cumprimentos att cordialmente",
    "denial": "não nunca jamais sem nada_de evit[ae] par[ae]_de",
    "neutral": "us[ae]s? usar usamos sempre já mais agora a_partir_de_agora você pode podes o a os as um uma",
    "shown": """ess[ea]s? isso isto est[e]s? disso nisso aí
        (o|a|do|da|no|na)_(segund[oa]|terceir[oa]|últim[oa]|anterior|próxim[oa]|outr[oa]) versão acima""",
    "verdict": """bem bom boa lind* bonit* engraçad* legal interessante estranh* ótim* desastre bagunça
        do_que_(eu|parece) parece* ficou um_pouco bastante tão ^^que_* adorei gostei""",
    "scene": """chuva chov* sol frio calor lá_fora café chá almoço pausa dorm* sono fome cansad* nervos*
        ansios* animad* feliz cabeça ri rir barulho trânsito teclado doente gripe sorte""",
    "person": """(meu|minha|meus)_(irm*|mãe|pai|esposa|mulher|marido|filh*|vizinh*|colega*|amig*|av[óô]|gat*|cachorr*)
        o_(gato|cachorro|bebê) ele ela todo_mundo alguém""",
    "quirk": """(sempre|nunca)_(me_|se_)?(esque*|perco|diz|fala|chega|atrasa|confundo|tinha|teria|*ei|*ou|vi|ouvi)
        só_(queria|foi|era|*ei|falta*) (tenho_que|preciso)_(ir|sair|buscar|admitir) deve_(ser|ter)""",
    "single": "^(me_)?*_(um|uma|uns|umas|dois|duas|três|quatro|cinco|#)_*",
    "generic": "^*_(os|as|suas|seus)_*s ^^(nos_|nas_|os_|as_)*s (cada|qualquer)_* tudo_(o_)?que",
    "passive": """(é|são|ficam?|vão)_(*[ai]d[oa]s?|escrit*|feit*)_(em|com|sem|por|no|na)
        (ficam|vão)_(em|no|na)""",
    "quantity": """(#|dois|duas|três|quatro|cinco|seis|dez|quinze|vinte|trinta|*enta|uma|meia)_(palavras|páginas?|minutos|horas?|linhas|caracteres|pessoas|%|kg|km|gramas)
        por_(dia|semana|mês|noite) mil""",
    "calendar": """segundas terças? quartas quintas? sextas? feiras? sábados? domingos? janeiro fevereiro
        março abril maio junho julho agosto setembro outubro novembro dezembro""",
    "condition": "se quando antes_de em_vez ao_invés primeiro",
    "role": """clientes? chefe orientador* professor* editor* banca proprietári* médic[oa] advogad* escola
        empresa marca leitores público alunos usuários""",
    "change": "não~mais$ agora_pode mudei_de_ideia (orçamento|prazo|limite)~(agora|subiu|mudou|passou)",
}
