// What controls say, in the languages that sites are most often written in.

/** @param {string} words Alternatives, as in a regular expression. */
function whole(words) {
  return new RegExp(String.raw`^[^\p{L}\d]*(?:${words})[^\p{L}]*$`, "iu");
}

/** @param {string} words @param {string} unspaced Words of scripts that have no spaces. */
function within(words, unspaced) {
  return new RegExp(String.raw`(?<!\p{L})(?:${words})(?!\p{L})|${unspaced}`, "iu");
}

export const NEXT = whole(
  String.raw`(?:go to |view |show )?(?:the )?next(?: \d+(?: \p{L}+)?| page| results?| items| entries| posts)?` +
    String.raw`|(?:older|ältere|oudere|äldre|ældre|eldre|starsze|starší)(?: \p{L}+)?|(?:\p{L}+ )?(?:plus ancien(?:ne)?s|más antigu[ao]s|mais antig[ao]s|meno recenti)|更早\p{L}{0,3}` +
    String.raw`|weiter|vor|nächste(?: seite)?|(?:page )?suivante?s?|(?:página )?siguientes?|próxim[ao](?: página)?|seguinte` +
    String.raw`|(?:pagina )?successiv[ao]|avanti|volgende(?: pagina)?|nästa(?: sida)?|næste|neste|seuraava|następn[ay](?: strona)?` +
    String.raw`|další|sonraki(?: sayfa)?|далее|дальше|впер[её]д|следующая(?: страница)?|наступна|التالي|הבא|berikutnya|selanjutnya` +
    String.raw`|tiếp|trang sau|ถัดไป|下一?[页頁]|[后後]一?[页頁]|次へ|次|次のページへ?|次の\d+件|다음(?: ?페이지)?`,
);

export const MORE = whole(
  String.raw`(?:load|show|view|see|get|fetch) (?:\d+ )?(?:more|older|next)(?: \p{L}+){0,2}|more(?: results| items| posts)?` +
    String.raw`|(?:mehr|weitere)(?: \p{L}+)? (?:laden|anzeigen)|(?:voir|afficher|charger|en voir) plus(?: de \p{L}+)?` +
    String.raw`|(?:ver|cargar|mostrar|carregar) (?:más|mais)(?: \p{L}+)?|(?:carica|mostra) (?:altr[io]|di più)|meer (?:laden|tonen)` +
    String.raw`|(?:toon|laad) meer|visa fler|pokaż więcej|(?:показать|загрузить) (?:ещ[её]|больше)|daha fazla(?: \p{L}+)?` +
    String.raw`|(?:点击)?(?:加载|查看|显示|載入|顯示)更多\p{L}{0,2}|(?:もっと|さらに)(?:見る|表示|読み込む)|더 ?보기`,
);

/** On a control above a list that begins in its middle, as a long thread does. */
export const EARLIER = whole(
  String.raw`(?:load|show|view|see) (?:all )?(?:\d+ )?(?:earlier|previous|older|hidden)(?: \p{L}+)?|(?:frühere|ältere|vorherige)(?: \p{L}+)? (?:laden|anzeigen)` +
    String.raw`|(?:voir|afficher) les \p{L}+ précédents|(?:ver|mostrar|cargar) (?:\p{L}+ )?anteriores|(?:查看|加载)更早\p{L}{0,4}`,
);

export const ALL = whole(
  String.raw`(?:show|view|see|load|display|expand) (?:all|the rest|remaining|everything)(?: \d+)?(?: \p{L}+)?|alle(?: \d+)? anzeigen|(?:tout|tous les \p{L}+) afficher|voir tout|ver todos?|显示全部|查看全部|すべて表示`,
);

/** What a button under a list may be for, other than more of it. */
export const OTHER_ACTION = within(
  String.raw`save|export|print|download|share|subscribe|add|new|create|edit|clear|reset|cancel|back|prev(?:ious)?|top|send|submit|apply|compare|refresh|reload|mark|close|copy|sort|filter|log ?in|sign|contact|help|feedback|chat|follow|buy|order|book|upload|import|archive|accept|confirm|approve|update|join|reply|post|vote|like|donate|menu|theme|toggle|less`,
  "保存|导出|提交|返回|添加",
);

export const SEARCH = within(
  String.raw`search\p{L}*|find|filter|query|keywords?|look ?up|such(?:e|en|begriff)|recherche\p{L}*|chercher|buscar|búsqueda|busca` +
    String.raw`|pesquisar?|cerca|ricerca|zoek(?:en)?|sök|søg|søk|szukaj|hledat|ara|поиск|найти|искать|пошук|بحث|חיפוש|cari|tìm kiếm`,
  "搜|查找|查询|查詢|检索|検索|검색|ค้นหา",
);

/** The label of a control that changes something on the site. core/write_guard.py judges requests. */
export const WRITES = new RegExp(
  String.raw`^[^\p{L}]*(?:log ?(?:out|off)|sign ?(?:out|off)|delete|remove|destroy|erase|unsubscribe|deactivate|revoke|buy now` +
    String.raw`|pay now|place order|check ?out|add to (?:cart|basket|bag)|abmelden|löschen|supprimer|(?:se )?déconne\p{L}+|eliminar` +
    String.raw`|borrar|excluir|cerrar sesión|elimina|verwijderen|uitloggen|удалить|выйти)(?!\p{L})` +
    "|^.{0,3}(?:删除|刪除|退出|注销|登出|削除|ログアウト|삭제|로그아웃)",
  "iu",
);

export const CONSENT =
  /cookie|consent|gdpr|datenschutz|confidentialit|privacidad|куки|クッキー|쿠키|隐私/i;

export const DECLINE = within(
  String.raw`reject|decline|deny|refuse|disagree|no thanks|necessary|essentials?|required only|without accepting|ablehnen|notwendige` +
    String.raw`|refuser|sans accepter|rechazar|rejeitar|recusar|rifiuta|weigeren|avvisa|odrzuć|отклонить`,
  "拒绝|拒絕|拒否|거부",
);

export const DISMISS =
  /^(?:[×✕✖x]|close\b.*|dismiss\b.*|schließen|fermer|cerrar|关闭|閉じる|닫기)$/i;

export const ACCEPT = within(
  String.raw`accept|agree|allow|ok|okay|got it|understand|continue|akzeptieren|zustimmen|einverstanden|accepter|j.accepte|acept[ao]r?` +
    String.raw`|aceitar|accetta|accepteren|akkoord|godkänn|akceptuj\p{L}*|принять|согласен`,
  "同意|接受|동의",
);
