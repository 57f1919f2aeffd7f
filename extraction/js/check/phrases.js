// What pages say about their own content. These are a last resort, for what nothing that was
// learned of the site can tell.

/** The rest is only for those who log in or pay. */
export const GATE = new RegExp(
  String.raw`(subscribe|log ?in|sign ?(in|up)|register|upgrade|become a member|create an? (\w+ )?account)( now| for free| or \w+( \w+)?)? to (continue|keep|read|see|view|unlock|access|show)` +
    String.raw`|(subscribers?|members?)[- ]only|only (available )?(to|for) (paid |premium )?(subscribers|members)|unlock (the|this|all|full)|to (continue|keep) reading|rest of this (article|story)` +
    "|weiterlesen mit|um weiterzulesen|nur für abonnenten|anmelden, um|réservée? aux abonnés|pour lire la suite|connectez-vous pour|suscríbete para|inicia sesión para" +
    "|登录后(可)?(查看|阅读|继续)|登录查看|付费(后)?阅读|会员专享|続きを読むには|有料会員|ログインして",
  "iu",
);

/** The heading of a part that shows other things than those asked for. */
export const RELATED = new RegExp(
  String.raw`\b(you (may|might)|also (like|bought|viewed|read|consider)|related|similar|recommend\w*|recently viewed|goes well|more (like|from)|sponsored|suggest\w*|trending|most (read|popular|viewed)|popular|best ?sellers|see also|customers (also|who)|other (customers|readers|people)|people also)\b` +
    "|ähnliche|auch (gefallen|interessieren|kauften)|empfehl|zuletzt angesehen|aimerez aussi|similaires|también (te )?(puede|podría)|relacionad|potrebbe(ro)? (anche )?interess" +
    "|похожие|рекоменд|猜你喜欢|推荐|相关|おすすめ|関連|추천",
  "iu",
);

/** All of a text that marks a row as paid for. */
export const ADVERT =
  /^(ad|advert|advertisement|sponsored( \p{L}+)?|promoted|anzeige|gesponsert|werbung|publicité|sponsorisé|publicidad|patrocinado|sponsorizzato|реклама|广告|廣告|推广|広告|スポンサー|광고)$/iu;

/** What a program prints where it has no value. */
export const STAND_IN =
  /^(undefined|null|NaN|Invalid Date|\[(object Object|deleted|removed)\]|\{\{.*\}\}|(0000-00-00|0001-01-01|1970-01-01)([T ][0:.Z+]+)?|0?1[./]0?1[./]1970|0?1(st)? Jan(uary)?,? 1970|Jan(uary)? 0?1(st)?,? 1970)$/;

/** A label's word for another value than the plain one. */
export const QUALIFIED =
  /\b(was|old|previous|prev|former|original|regular|list|rrp|msrp|from|starting|min|minimum|max|maximum|avg|average|per|unit|shipping|delivery|deposit|monthly|total|estimated|excl|gross|net|last|package|updated)\b/giu;

/** The first cell of a row that sums up the others. */
export const SUM =
  /^((grand |page |sub-? ?)?totals?|sum|average|gesamt(summe)?|(zwischen)?summe|sous-total|totaa?le?|итого|всего|合[计計]|总计|小[计計]|합계)\s*(\(.*\))?\s*[:：]?$/iu;

/** The same, for a row that is set apart from the others: "Total for March", "Kent total". */
export const NAMED_SUM =
  /^(grand |sub-? ?)?total\b|\b(sub-?)?totals?:?$|^(gesamt|zwischensumme|summe|sous-total|итого)\s|[合小][计計]$/iu;

/** The site shows only a part of what it has. */
export const TRUNCATED =
  /only the (first|top|latest) \d+|(first|top) \d[\d,]* \w+ (are|is) (shown|displayed|listed)|showing (only )?the first \d+|too many (results|matches)|(results?|list) (is |are |was |were |has been |have been )?(truncated|limited to|capped)|nur die ersten \d+|仅显示前|只显示前/iu;

/** The results are for other words than those that were entered. */
export const REWORDED =
  /search instead for|(showing|here are|see) .{0,60}\binstead\b|no exact (match|result)|(matching|with) fewer words|(showing|including) (similar|related|close) (results|matches|items|products)|stattdessen|essayez avec l.orthographe|仍然搜索|已为您显示/iu;

/** What comes before the words that a page has searched for. */
export const RESULTS_FOR =
  /(?:results? for|ergebnisse für|résultats pour|resultados (?:de|para)|risultati per)\s*:?\s*(\S.*)/iu;
