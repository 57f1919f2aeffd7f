"""What walls say, in the languages that sites are most often written in."""

import re


def _any(words: str) -> re.Pattern[str]:
    return re.compile(words, re.IGNORECASE)


LOGIN = _any(
    r"\b(log ?[io]n|sign ?in|anmelden|connexion|iniciar sesión|entrar|accedi|inloggen|вход|войти"
    r"|zaloguj|logga in|giriş yap|masuk|đăng nhập)\b|登[录錄入]|ログイン|로그인|تسجيل الدخول"
)

# Matched against a short page's whole heading or title, since an article may merely mention them.
HEADINGS = {
    code: _any(rf"\W*(?:(?:oops|sorry|error)\W+)?(?:{words})\W*")
    for code, words in {
        "not_found": r"404\b.{0,30}|.{0,24}(?:not found|no longer (?:available|exists)|introuvable"
        r"|nicht gefunden|no encontrad.|não encontrad.|non trovat.|niet gevonden|не найден.?"
        r"|不存在|未找到|見つかりません)",
        "blocked": r"access denied|(?:403 )?forbidden|attention required|are you a (?:robot|human)"
        r"|just a moment|robot check|security check|pardon our interruption",
        "rate_limited": r"(?:429 )?too many requests|rate limit exceeded|slow down",
        "login_required": r"please (?:log|sign) ?in.{0,30}|(?:log|sign) ?in to .{1,30}"
        r"|login required|请先?登录",
        "network": r"something went wrong|(?:down for |under )maintenance"
        r"|(?:50\d )?(?:(?:internal )?server error|service unavailable|bad gateway)",
    }.items()
}

_THING = (
    "(?:page|article|item|product|listing|post|job|video|story|content|record|user|profile|account"
    "|event|recipe|ad|offer|category|property|vacancy|position|thread|topic|document|file)"
)
# Whole headings that no record has for its name. They count even where every field was found.
NOTICES = {
    code: _any(rf"\W*(?:(?:oops|whoops|(?:we're )?sorry|error|404)\W+)*(?:{words})\W*")
    for code, words in {
        "not_found": r"(?:this|that|the requested) (?:\w+ )?\w+(?: you.{3,24})? "
        "(?:has|have|is|was|does|could|can)(?:n't| not|not| been| no longer| now)* ?(?:be )?"
        "(?:removed|deleted|withdrawn|expired|taken down|unavailable"
        "|(?:n't|not|no longer) (?:be )?(?:available|found|exists?))"
        rf"|this \w+ no longer exists|(?:no such|unknown) {_THING}|404(?: not found| error)?"
        f"|{_THING} (?:not found|unavailable|removed|no longer available)"
        "|we (?:can't|cannot|couldn't|could not) find (?:that|this|the|what).{0,40}"
        "|(?:seite|artikel|produkt) nicht (?:gefunden|mehr verfügbar)"
        "|page (?:introuvable|non trouvée)|p[áa]gina n[oã]o? encontrada|страница не найдена"
        "|.{0,4}(?:页面|内容|商品|文章)(?:不存在|已删除|已下架)|ページが見つかりません",
        "network": "(?:we'll|we will) be (?:right )?back(?: soon| shortly)?"
        "|(?:(?:the |this )?site (?:is )?|we're |we are )?(?:currently |temporarily )?"
        r"(?:down for|under|undergoing|closed for) (?:\w+ )?maintenance|scheduled maintenance"
        "|(?:service |site )?temporarily unavailable|something went wrong"
        "|you(?:'re| are) (?:now )?in (?:line|(?:a|the) (?:queue|waiting room))"
        "|wartungsarbeiten|wir sind (?:gleich|bald) (?:wieder da|zurück)"
        "|(?:site )?en maintenance|nous revenons (?:bientôt|vite)"
        "|(?:sitio |estamos )?en mantenimiento|volve(?:re)?mos (?:enseguida|pronto)"
        "|(?:site |estamos )?em manutenção|voltamos (?:já|em breve)"
        "|(?:sito )?in manutenzione|torniamo (?:subito|presto)|we zijn zo terug"
        "|przerwa techniczna|(?:ведутся )?технические работы"
        "|(?:系统|网站)(?:正在)?维护中?|(?:ただいま)?メンテナンス中(?:です)?"
        "|(?:서비스 )?점검 중(?:입니다)?",
        "blocked": r"are you (?:over |at least )?(?:1[68]|21)\b.{0,24}|age verification"
        "|(?:please )?(?:(?:confirm|verify) your age|enter your (?:date of birth|birth ?date))"
        "|before you continue(?: to .{1,30})?"
        "|(?:.{0,30} )?not available in your (?:country|region|location|area|territory)",
        "login_required": "(?:please )?(?:log|sign) ?in to (?:continue|view|see|read).{0,30}"
        r"|this \w+ is private|login required",
    }.items()
}

# Searched for in nearly empty pages. They are phrases, since a single word may be a search term.
PHRASES = {
    "rate_limited": _any(
        r"too many requests|rate limit (exceeded|reached)|being rate limited|zu viele anfragen"
        r"|trop de requêtes|demasiadas (solicitudes|peticiones)|muitas (solicitações|requisições)"
        r"|troppe richieste|te veel (verzoeken|aanvragen)|zbyt wiele (żądań|zapytań)"
        r"|слишком (много|частые) запрос|(访问|请求|操作|訪問|請求)(过于|太|過於)?(频繁|頻繁)"
        r"|リクエストが多すぎ|アクセスが集中|요청이 너무 많"
    ),
    "blocked": _any(
        r"(verify|confirm|prove|verifying) (that )?you( are|'re) (a )?(human|not a (ro)?bot)"
        r"|you're not a (ro)?bot|checking your browser|unusual traffic|you have been blocked"
        r"|(complete|solve) the (captcha|security check)|press (&|and) hold"
        r"|kein roboter|ein mensch sind|zugriff verweigert|pas un robot|vous êtes (un )?humain"
        r"|accès refusé|no (eres|es|soy) un robot|acceso denegado|não (é|sou) um robô|acesso negado"
        r"|non (sei|sono) un robot|accesso negato|geen robot|nie jesteś robotem|robot olmadığını"
        r"|не робот|доступ (запрещ|огранич)|安全[验驗][证證]|人机验证|人機驗證|完成.{0,4}验证"
        r"|拖动.{0,6}滑块"
        r"|访问被拒绝|ロボットではありません|アクセスが拒否|로봇이 아닙니다|자동입력 방지|لست روبوت"
    ),
    "login_required": _any(
        r"(must|need to|have to) (be )?(log|sign)(ged|ed)? ?in"
        r"|(log|sign) ?in to (continue|see|view)"
        r"|session (has )?expired|bitte melden? (sie sich|dich) an|veuillez vous connecter"
        r"|inici[ae] sesión para|faça login para|accedi per continuare|войдите|请先?登录|請先?登入"
        r"|登录后(查看|继续)|ログインしてください|ログインが必要|로그인이 필요"
    ),
    "network": _any(
        r"internal server error|temporarily unavailable|(down for|undergoing) (\w+ )?maintenance"
        r"|interner serverfehler|wartungsarbeiten|erreur interne|en maintenance|error interno"
        r"|en mantenimiento|erro interno|em manutenção|errore interno|in manutenzione"
        r"|ошибка сервера|технические работы|服务器(内部)?(错误|繁忙)|系统(繁忙|维护)"
        r"|サーバーエラー"
        r"|メンテナンス中|서버 오류|점검 중"
    ),
}
