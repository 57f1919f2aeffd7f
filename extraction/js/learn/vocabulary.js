// What field names, labels and class names mean, and whether two of them mean the same.

// Each line is one meaning, under its first word. Phrases are written without spaces.
const MEANINGS = `
  title name headline heading subject titel titre nom titulo nombre titolo nome naam tytul nazwa
    название заголовок 标题 標題 名称 名稱 题目 书名 片名 品名 姓名 名字 タイトル 名前 제목 이름
  url link href permalink uri lien enlace ссылка 链接 連結 鏈接 リンク 링크
  website homepage web webseite siteweb sitioweb сайт 网站 官网 网址 網站
  image img photo picture thumbnail thumb cover poster bild imagen imagem immagine foto фото
    изображение 图片 圖片 封面 画像 이미지
  description summary snippet excerpt abstract desc teaser synopsis blurb intro overview
    beschreibung descripcion descricao descrizione opis описание 描述 摘要 简介 簡介 説明 概要 설명
  text body content message quote texte texto inhalt текст 内容 內容 正文 本文 내용
  price cost priceamount msrp preis prix precio preco prezzo prijs pris cena hinta fiyat цена
    стоимость מחיר 价格 價格 售价 售價 单价 价钱 価格 値段 가격
  currency pricecurrency wahrung devise moneda валюта 货币
  sku code ref reference itemno itemnumber itemid itemcode productid productcode productno
    productnumber articleno articlenumber artno artnr artikelnummer artikelnr referencia codigo
    codice kod артикул код 货号 貨號 编号 編號 品番
  brand manufacturer maker make vendor marke hersteller marque fabricant marca fabricante merk marka
    producent бренд производитель 品牌 厂商 ブランド メーカー 브랜드
  author byline creator writer by writtenby postedby autor auteur autore автор 作者 著者 저자 작성자
  publisher publishedby verlag editeur editore издательство 出版社 출판사
  director directedby regie regisseur realisateur режиссер 导演 導演 監督 감독
  date published datepublished publicationdate publishdate publisheddate pubdate publishedtime
    publishedat publishedon posted dateposted posteddate postedon releasedate released datetime
    timestamp datum fecha дата 日期 时间 時間 发布时间 发布日期 出版日期 出版年 日付 날짜
  updated modified datemodified modifiedtime lastupdated lastmodified updatedat 更新时间
  phone tel telephone phonenumber telefon telefono telefone телефон 电话 電話 전화
  email mail emailaddress courriel correo почта 邮箱 メール
  address addr adr streetaddress adresse direccion endereco indirizzo adres адрес 地址 住所 주소
  location locality addresslocality place standort ort lieu ubicacion 地点 地點 位置 場所
  company employer organization organisation hiringorganization firma unternehmen entreprise
    empresa azienda компания 公司 会社 회사
  rating score stars ratingvalue bewertung valoracion рейтинг оценка 评分 評分 評価 평점
  category articlesection kategorie categorie categoria категория 分类 分類 类别 カテゴリ
  tag keyword label topic schlagwort etiqueta теги 标签 標籤 タグ
  genre genero genere жанр
  cuisine servescuisine 菜系
  ingredient zutaten ingrediente ingredienti ingredienten ингредиенты 食材 配料 材料 재료
  instruction direction step method preparation zubereitung 步骤 做法
  availability stock stockstatus verfugbarkeit disponibilite disponibilidad наличие 库存
  isbn
  gtin ean upc barcode 条码
  color colour farbe couleur colore цвет 颜色 顏色
  weight gewicht poids peso вес 重量 体重
  height hohe hauteur altura рост 高度 身高
  fueleconomy mpg fuelconsumption fuelefficiency 油耗
  salary basesalary pay gehalt salaire salario зарплата 薪资 工资
  version 版本 версия
  signature sig
  number no num nr nummer numero номер 序号`;

// These add nothing to a name: a "product-price-value" is a price.
const FILLER = new Set(
  `the a an of our s is js c p u e h product products prod pdp item entry post article page result
   results search listing list card job book movie film recipe event video story news offer offers
   main primary current final now sale special selling actual full short info detail details data
   meta value val field txt wrap wrapper container box block holder inner row cell col display og
   twitter dc citation lbl ctl span div 商品 产品 產品 文章 新闻`.split(/\s+/),
);
// These say how a value is given: an "author name" is an author, and an "image url" an image.
const FORMS = new Set(["title", "text", "url", "number"]);
// Words for other things, which have names, prices and dates of their own.
const OTHERS = new Set(
  `user site store shop seller review reviews count total shipping delivery tax save saving savings
   discount unit per min low button btn icon logo menu nav form input filter sort share widget
   sub file first last range related type`.split(/\s+/),
);

/** @param {string} text */
function withoutAccents(text) {
  return text
    .normalize("NFKD")
    .replace(/(?<=\p{sc=Latin})\p{M}+/gu, "")
    .normalize("NFC");
}

/** @type {Map<string, string[]>} */
const SYNONYMS = new Map(
  MEANINGS.trim()
    .split(/\n {2}(?! )/)
    .map((line) => line.split(/\s+/))
    .flatMap((words) => words.map((word) => /** @type {const} */ ([word, words]))),
);
const MEANING = new Map([...SYNONYMS].map(([word, [first]]) => [word, first]));
// Chinese and Japanese have no spaces, so they are cut at the words known here.
const UNSPACED = new RegExp(
  `(${[...MEANING.keys(), ...FILLER]
    .filter((word) => /\p{sc=Han}/u.test(word))
    .sort((a, b) => b.length - a.length)
    .join("|")})`,
);

/** The words with the same meaning. @param {string} word */
export function synonymsOf(word) {
  return SYNONYMS.get(word) ?? [];
}

/** @param {string} word */
function singular(word) {
  return MEANING.has(word) ? word : word.replace(/ies$/, "y").replace(/(?<=..[^s])s$/, "");
}

/**
 * @typedef {object} Term A name, taken apart.
 * @property {string} spelling
 * @property {string[]} words Without filler.
 * @property {string} core Those words, joined.
 * @property {string[]} senses The meaning of each word, or the word where that is unknown.
 * @property {string} meaning The meaning of the whole name, or "".
 * @property {boolean} isTitle It ends in "name" or the like, which `words` may lack.
 */

/** @type {Map<string, Term>} */
const terms = new Map();

/** @param {string} name @returns {Term} */
export function termOf(name) {
  let term = terms.get(name);
  if (term) return term;
  const spaced = withoutAccents(name).replace(
    /([a-z])([A-Z])|([A-Z])([A-Z][a-z]{2})/g,
    "$1$3 $2$4",
  );
  const all = (spaced.toLowerCase().match(/[\p{L}\p{M}]+|\d+/gu) ?? [])
    .flatMap((word) => word.split(UNSPACED))
    .filter(Boolean);
  const spelling = singular(all.join(""));
  let words = all.filter((word) => !FILLER.has(word)).map(singular);
  const whole = MEANING.get(spelling) ?? MEANING.get(words.join(""));
  const last = MEANING.get(words.at(-1) ?? "") ?? "";
  if (!whole && words.length > 1 && FORMS.has(last)) {
    const before = MEANING.get(words.slice(0, -1).join(""));
    const isForm =
      last === "url"
        ? /^(image|website|url)$/.test(before ?? "")
        : !/^(title|description|text)$/.test(before ?? "");
    if (isForm && (before || last === "title")) words = words.slice(0, -1);
  }
  const meaning = whole ?? MEANING.get(words.filter((w) => !/^\d/.test(w)).join("")) ?? "";
  const senses = whole ? [whole] : words.map((word) => MEANING.get(word) ?? word);
  terms.set(
    name,
    (term = { spelling, words, core: words.join(""), senses, meaning, isTitle: last === "title" }),
  );
  return term;
}

/**
 * From 0 to 1: how surely a name on the page means the field, and not something narrower.
 * @param {string} field
 * @param {string} name
 */
export function nameFit(field, name) {
  const [ours, theirs] = [termOf(field), termOf(name)];
  if (ours.spelling && ours.spelling === theirs.spelling) return 1;
  if (!ours.words.length || !theirs.words.length) return 0;
  if (ours.core === theirs.core) return 0.95;
  // "Reported by" names the reporter.
  const deed = /^(\p{L}{3,})edby$/u.exec(theirs.spelling)?.[1];
  if (deed && ours.spelling.replace(/[eo]r$/, "") === deed) return 0.8;
  if (ours.meaning === "title" && theirs.isTitle && theirs.meaning !== "title") {
    const isOurs = theirs.senses.every(
      (s) => /^(title|description|text)$/.test(s) || !hasOwnMeaning(s),
    );
    return isOurs ? 0.55 : 0;
  }
  if (!ours.senses.some((sense) => theirs.senses.includes(sense))) return 0;
  const missing = ours.senses.filter((sense) => !theirs.senses.includes(sense));
  const extra = theirs.senses.filter((sense) => !ours.senses.includes(sense));

  /** @param {string} word */
  const isNumeral = (word) => /^\d/.test(word);
  if (missing.length) return missing.every(isNumeral) && !extra.length ? 0.7 : 0;
  if (extra.every(isNumeral)) return 0.8;
  if (extra.some(hasOwnMeaning)) return 0.1;
  const same = ours.words.every((word) => theirs.words.includes(word));
  return (same ? 0.65 : 0.45) * 0.8 ** (extra.length - 1);
}

/** Whether a label has some of the field's words and no others, as "Rating" has. @param {string} field @param {string} label */
export function isBroader(field, label) {
  const [ours, theirs] = [termOf(field), termOf(label)];
  // The label of an object is not that of each of its fields.
  return (
    !field.includes("\u203a") &&
    theirs.words.length > 0 &&
    theirs.words.every((word) => ours.words.includes(word))
  );
}

/** Whether a field is named after a kind of thing, such as "movie", and so holds its name. @param {string} field */
export function namesTheSubject(field) {
  return /^(product|item|book|movie|film|recipe|job|event|article|model)$/.test(
    termOf(field).spelling,
  );
}

/** @param {string} sense */
function hasOwnMeaning(sense) {
  return OTHERS.has(sense) || (MEANING.has(sense) && sense !== "text");
}

/** Whether a name is known to speak of something else. @param {string} name @param {string} meaning */
export function isAboutOther(name, meaning) {
  const { senses } = termOf(name);
  return senses.some(
    (sense) => OTHERS.has(sense) || (!senses.includes(meaning) && hasOwnMeaning(sense)),
  );
}

/** @param {string} text */
export function snakeCase(text) {
  const words = text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .match(/[\p{L}\p{M}\d]+/gu);
  return words?.slice(0, 5).join("_") ?? (text.trim() === "#" ? "number" : "");
}
