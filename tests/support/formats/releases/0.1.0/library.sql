-- Written by tabwright 0.1.0. Never edit this file.
PRAGMA application_id = 0;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE chores (name TEXT PRIMARY KEY, rounds INTEGER NOT NULL);
CREATE TABLE keywords (
            member TEXT NOT NULL REFERENCES members ON DELETE CASCADE,
            keyword TEXT NOT NULL, borrowed INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (member, keyword)
        );
INSERT INTO "keywords" VALUES('shop-localhost-item-66226bbb','shop.localhost',0);
INSERT INTO "keywords" VALUES('shop-localhost-item-66226bbb','shop',0);
INSERT INTO "keywords" VALUES('shop-localhost-item-66226bbb','item names',0);
INSERT INTO "keywords" VALUES('shop-localhost-item-663ecd72','shop.localhost',0);
INSERT INTO "keywords" VALUES('shop-localhost-item-663ecd72','shop',0);
INSERT INTO "keywords" VALUES('shop-localhost-item-663ecd72','item prices',0);
INSERT INTO "keywords" VALUES('shop-localhost-books-41dd2804','shop.localhost',0);
INSERT INTO "keywords" VALUES('shop-localhost-books-41dd2804','shop',0);
INSERT INTO "keywords" VALUES('shop-localhost-818facec','shop.localhost',0);
INSERT INTO "keywords" VALUES('shop-localhost-818facec','shop',0);
INSERT INTO "keywords" VALUES('shop-localhost-new-d753f2c5','shop.localhost',0);
INSERT INTO "keywords" VALUES('shop-localhost-new-d753f2c5','shop',0);
INSERT INTO "keywords" VALUES('shop-localhost-item-663ecd72','item names',1);
INSERT INTO "keywords" VALUES('shop-localhost-maker-e32ba59d','shop.localhost',0);
INSERT INTO "keywords" VALUES('shop-localhost-maker-e32ba59d','shop',0);
CREATE TABLE leases (
            name TEXT NOT NULL,
            holder TEXT NOT NULL,
            expires REAL NOT NULL,
            PRIMARY KEY (name, holder)
        );
CREATE TABLE members (
            id TEXT PRIMARY KEY,
            kind TEXT NOT NULL,
            status TEXT NOT NULL,
            version INTEGER NOT NULL,
            host TEXT NOT NULL,
            pattern TEXT NOT NULL,
            fields TEXT NOT NULL,
            many INTEGER NOT NULL,
            description TEXT NOT NULL,
            read_only INTEGER NOT NULL,
            success_count INTEGER NOT NULL DEFAULT 0,
            fail_count INTEGER NOT NULL DEFAULT 0,
            consecutive_successes INTEGER NOT NULL DEFAULT 0,
            consecutive_failures INTEGER NOT NULL DEFAULT 0,
            created TEXT NOT NULL,
            last_success TEXT,
            last_failure TEXT
        , origin TEXT NOT NULL DEFAULT 'learned', intent TEXT NOT NULL DEFAULT '', died TEXT, merged_into TEXT, status_before_merge TEXT, possible_duplicate_of TEXT, last_run_ms INTEGER, last_run_version INTEGER);
INSERT INTO "members" VALUES('shop-localhost-item-66226bbb','recipe','dead',1,'shop.localhost','shop.localhost:8000/item/*','["name"]',0,'item names',1,0,0,0,0,'2026-12-29T05:39:22+00:00',NULL,NULL,'learned','shop-localhost-item-66226bbb','2026-12-29T05:39:43+00:00','shop-localhost-item-663ecd72','probation',NULL,NULL,NULL);
INSERT INTO "members" VALUES('shop-localhost-item-663ecd72','recipe','trusted',1,'shop.localhost','shop.localhost:8000/item/*','["name","price"]',0,'item prices',1,5,1,5,0,'2026-12-29T05:39:23+00:00','2026-12-29T05:39:55+00:00','2026-12-29T05:39:42+00:00','learned','shop-localhost-item-663ecd72',NULL,NULL,NULL,'shop-localhost-item-66226bbb',46,1);
INSERT INTO "members" VALUES('shop-localhost-books-41dd2804','recipe','probation',1,'shop.localhost','shop.localhost:8000/books','["title","price"]',1,'',1,0,0,0,0,'2026-12-29T05:39:23+00:00',NULL,NULL,'learned','shop-localhost-books-41dd2804',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "members" VALUES('shop-localhost-818facec','recipe','probation',1,'shop.localhost','shop.localhost:8000/','["title","price"]',1,'',1,1,0,1,0,'2026-12-29T05:39:27+00:00','2026-12-29T05:39:43+00:00',NULL,'learned','shop-localhost-818facec',NULL,NULL,NULL,NULL,75,1);
INSERT INTO "members" VALUES('shop-localhost-new-d753f2c5','recipe','probation',1,'shop.localhost','shop.localhost:8000/new','["title","price"]',1,'',1,0,0,0,0,'2026-12-29T05:39:37+00:00',NULL,NULL,'learned','shop-localhost-new-d753f2c5',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "members" VALUES('shop-localhost-maker-e32ba59d','recipe','probation',2,'shop.localhost','shop.localhost:8000/maker/*','["maker","town","staff"]',0,'',1,2,0,1,0,'2026-12-29T05:39:45+00:00','2026-12-29T05:39:50+00:00',NULL,'learned','shop-localhost-maker-e32ba59d',NULL,NULL,NULL,NULL,112,2);
INSERT INTO "members" VALUES('stock','script','probation',1,'','','[]',0,'',0,1,0,1,0,'2026-12-29T05:39:50+00:00','2026-12-29T05:39:50+00:00',NULL,'home','',NULL,NULL,NULL,NULL,288,1);
CREATE TABLE paces (
            site TEXT PRIMARY KEY,
            free_at REAL NOT NULL,
            paused_for TEXT NOT NULL
        );
CREATE TABLE runs (
            member TEXT NOT NULL REFERENCES members ON DELETE CASCADE,
            number INTEGER NOT NULL,
            at TEXT NOT NULL,
            ok INTEGER NOT NULL,
            ms INTEGER NOT NULL,
            version INTEGER NOT NULL,
            PRIMARY KEY (member, number)
        ) WITHOUT ROWID;
INSERT INTO "runs" VALUES('shop-localhost-818facec',1,'2026-12-29T05:39:43+00:00',1,75,1);
INSERT INTO "runs" VALUES('shop-localhost-item-663ecd72',1,'2026-12-29T05:39:42+00:00',0,470,1);
INSERT INTO "runs" VALUES('shop-localhost-item-663ecd72',2,'2026-12-29T05:39:42+00:00',1,302,1);
INSERT INTO "runs" VALUES('shop-localhost-item-663ecd72',3,'2026-12-29T05:39:42+00:00',1,84,1);
INSERT INTO "runs" VALUES('shop-localhost-item-663ecd72',4,'2026-12-29T05:39:43+00:00',1,53,1);
INSERT INTO "runs" VALUES('shop-localhost-item-663ecd72',5,'2026-12-29T05:39:55+00:00',1,776,1);
INSERT INTO "runs" VALUES('shop-localhost-item-663ecd72',6,'2026-12-29T05:39:55+00:00',1,46,1);
INSERT INTO "runs" VALUES('shop-localhost-maker-e32ba59d',1,'2026-12-29T05:39:45+00:00',1,144,1);
INSERT INTO "runs" VALUES('shop-localhost-maker-e32ba59d',2,'2026-12-29T05:39:50+00:00',1,112,2);
INSERT INTO "runs" VALUES('stock',1,'2026-12-29T05:39:50+00:00',1,288,1);
CREATE TABLE seq (reserved INTEGER NOT NULL);
INSERT INTO "seq" VALUES(50331648);
CREATE TABLE shared (
            member TEXT PRIMARY KEY REFERENCES members ON DELETE CASCADE,
            version INTEGER NOT NULL,
            stamp TEXT NOT NULL
        );
CREATE TABLE versions (
            member TEXT NOT NULL REFERENCES members ON DELETE CASCADE,
            version INTEGER NOT NULL,
            body TEXT NOT NULL,
            created TEXT NOT NULL, follows INTEGER,
            PRIMARY KEY (member, version)
        );
INSERT INTO "versions" VALUES('shop-localhost-item-66226bbb',1,'{"format":2,"route":"fetch","template":{"fields":[{"name":"name","rules":[{"find":{"by":"css","selector":"h1.product-name"},"weight":1.911,"central":true},{"find":{"by":"css","selector":"h1"},"weight":1.3611,"central":true},{"find":{"by":"css","selector":"title"},"weight":0.7412759999999998,"source":1,"central":true,"cut":{"before":" | ","before_count":-1}},{"find":{"by":"css","selector":"main > h1"},"weight":0.47184800000000005,"central":true}],"shape":{"form":"text","longest":11},"taught":"Bluekettle"}],"landmarks":["main > h1.product-name","main > p.price"]},"url":"http://shop.localhost:8000/item/1","charset":"UTF-8","quiet":0.1}','2026-12-29T05:39:22+00:00',NULL);
INSERT INTO "versions" VALUES('shop-localhost-item-663ecd72',1,'{"format":2,"route":"fetch","template":{"fields":[{"name":"name","rules":[{"find":{"by":"css","selector":"h1.product-name"},"weight":1.911,"central":true},{"find":{"by":"css","selector":"h1"},"weight":1.3611,"central":true},{"find":{"by":"css","selector":"title"},"weight":0.7412759999999998,"source":1,"central":true,"cut":{"before":" | ","before_count":-1}},{"find":{"by":"css","selector":"main > h1"},"weight":0.47184800000000005,"central":true}],"shape":{"form":"text","longest":11},"taught":"Bluekettle"},{"name":"price","kind":"number","rules":[{"find":{"by":"css","selector":"p.price"},"weight":1.911,"central":true,"standing":true,"number":{"setting":"|$|","decimal":"."}},{"find":{"by":"css","selector":"main"},"weight":0.6305,"central":true,"standing":true,"number":{"setting":"|$|","decimal":"."}},{"find":{"by":"label","text":"Home","up":2,"step":1,"tag":"main"},"weight":0.34047,"standing":true,"number":{"setting":"|$|","decimal":"."}}],"shape":{},"taught":"24.5"}],"landmarks":["main > h1.product-name","main > p.price"]},"url":"http://shop.localhost:8000/item/1","charset":"UTF-8","quiet":0.1}','2026-12-29T05:39:23+00:00',NULL);
INSERT INTO "versions" VALUES('shop-localhost-books-41dd2804',1,'{"format":2,"route":"fetch","template":{"fields":[{"name":"title","rules":[{"find":{"by":"css","selector":""},"weight":0.6450499999999999,"cut":{"before":"\n"}},{"find":{"by":"css","selector":":scope > h3"},"weight":0.2}],"shape":{"form":"text","longest":14}},{"name":"price","kind":"number","rules":[{"find":{"by":"css","selector":"span.price"},"weight":1.911,"standing":true,"number":{"setting":"|$|"}},{"find":{"by":"css","selector":""},"weight":0.8826999999999998,"standing":true,"number":{"setting":"|$|"}}],"shape":{},"neighbours":["Amber"]}],"records":{"selectors":["ul.books > li.book","main > ul > li:has( > h3)","ul.books > li"]},"landmarks":["main > ul.books","ul.books > li.book","li.book > span.price"]},"url":"http://shop.localhost:8000/books","charset":"UTF-8","quiet":0.1}','2026-12-29T05:39:23+00:00',NULL);
INSERT INTO "versions" VALUES('shop-localhost-818facec',1,'{"format":2,"route":"fetch","template":{"fields":[{"name":"title","rules":[{"find":{"by":"css","selector":""},"weight":0.6450499999999999,"cut":{"before":"\n"}},{"find":{"by":"css","selector":":scope > h3"},"weight":0.2}],"shape":{"form":"text","longest":13}},{"name":"price","kind":"number","rules":[{"find":{"by":"css","selector":"span.price"},"weight":1.911,"standing":true,"number":{"setting":"|$|"}},{"find":{"by":"css","selector":""},"weight":0.8826999999999998,"standing":true,"number":{"setting":"|$|"}}],"shape":{},"neighbours":["Amber"]}],"records":{"selectors":["ul.books > li.book","main > ul > li:has( > h3)","ul.books > li"]},"landmarks":["main > ul.books","ul.books > li.book","li.book > span.price"]},"url":"http://shop.localhost:8000/","charset":"UTF-8","quiet":0.1,"steps":[{"action":"fill","selector":"input[name=\"q\"]","is_query":true,"asks":true},{"action":"press","selector":"input[name=\"q\"]","text":"Enter","asks":true}],"shortcut":"http://shop.localhost:8000/find?q={query}","empty":"Niente per"}','2026-12-29T05:39:27+00:00',NULL);
INSERT INTO "versions" VALUES('shop-localhost-new-d753f2c5',1,'{"format":2,"route":"json","template":{"fields":[{"name":"title","rules":[{"find":{"by":"css","selector":""},"weight":0.62468,"drop":["b.cost"]},{"find":{"by":"css","selector":":scope > cite"},"weight":0.2}],"shape":{"form":"text","longest":14}},{"name":"price","kind":"number","rules":[{"find":{"by":"css","selector":"b.cost"},"weight":1.1530959999999997,"standing":true,"number":{"setting":"|$|"}},{"find":{"by":"css","selector":""},"weight":0.8012199999999998,"standing":true,"number":{"setting":"word|$|"}},{"find":{"by":"css","selector":":scope > b"},"weight":0.236,"standing":true,"number":{"setting":"|$|"}}],"shape":{},"neighbours":["Amber"]}],"records":{"selectors":["#shelf > p.arrival","main > div > p:has( > cite)","#shelf > p"]},"landmarks":["div > p.arrival","p.arrival > b.cost"]},"url":"http://shop.localhost:8000/new","charset":"UTF-8","quiet":0.32,"paging":{"way":"click"},"feed":{"request":{"method":"GET","origin":"http://shop.localhost:8000","cookies":false,"path":["","api"],"query":{"page":["1"]},"header":{"accept":"*/*"}},"slots":[],"page":{"origin":"http://shop.localhost:8000","/1":"new"},"rows":["items"],"picks":{"title":[{"path":["title"]}],"price":[{"path":["price"]}]},"usual":["/next: number"],"audited":1798522779,"turn":[{"at":["query","page",0],"source":"count","start":2,"step":1}]}}','2026-12-29T05:39:37+00:00',NULL);
INSERT INTO "versions" VALUES('shop-localhost-maker-e32ba59d',1,'{"format":2,"route":"fetch","template":{"fields":[{"name":"maker","rules":[{"find":{"by":"css","selector":"div.maker h1"},"weight":1.9451249999999998,"central":true},{"find":{"by":"css","selector":"h1"},"weight":0.9750000000000001,"central":true},{"find":{"by":"css","selector":"h1.name"},"weight":0.9099999999999999,"central":true},{"find":{"by":"css","selector":"title"},"weight":0.44999999999999996,"source":1,"central":true,"cut":{"before":" | ","before_count":-1}}],"shape":{"form":"text","longest":14},"taught":"NordhausWorks"},{"name":"town","rules":[{"find":{"by":"label","text":"Town","up":1,"step":0,"tag":"dd"},"weight":2.4570000000000003},{"find":{"by":"css","selector":"dd.town"},"weight":1.911,"central":true},{"find":{"by":"css","selector":"div.maker dl"},"weight":0.6902714,"central":true,"drop":["dt","dd.staff"]}],"shape":{"form":"text","longest":6},"taught":"Bergen"},{"name":"staff","kind":"number","rules":[{"find":{"by":"label","text":"Staff","up":1,"step":0,"tag":"dd"},"weight":2.4570000000000003,"standing":true,"number":{"setting":"||"}},{"find":{"by":"css","selector":"dd.staff"},"weight":1.911,"central":true,"standing":true,"number":{"setting":"||"}},{"find":{"by":"css","selector":"div.maker dl"},"weight":0.7502949999999999,"central":true,"standing":true,"number":{"setting":"word||"}}],"shape":{},"taught":"120"}],"landmarks":["body > div.top","body > div.maker","div.maker > h1.name","dl > dd.town","dl > dd.staff"]},"url":"http://shop.localhost:8000/maker/1","charset":"UTF-8","quiet":0.1}','2026-12-29T05:39:45+00:00',NULL);
INSERT INTO "versions" VALUES('shop-localhost-maker-e32ba59d',2,'{"format":2,"route":"fetch","template":{"fields":[{"name":"maker","rules":[{"find":{"by":"css","selector":"h2.a3"},"weight":0.7,"central":true},{"find":{"by":"css","selector":"section.a2"},"weight":0.6450499999999999,"central":true,"cut":{"before":"\n"}},{"find":{"by":"css","selector":"h2"},"weight":0.5,"central":true},{"find":{"by":"css","selector":"title"},"weight":0.26999999999999996,"source":1,"central":true,"cut":{"before":" | ","before_count":-1}},{"find":{"by":"css","selector":":root > head > title"},"weight":0.15000000000000002,"source":1,"central":true,"cut":{"before":" | ","before_count":-1}}],"shape":{"form":"text","longest":14},"taught":"NordhausWorks"},{"name":"town","rules":[{"find":{"by":"label","text":"Town","up":1,"step":1,"tag":"td"},"weight":1.8900000000000001},{"find":{"by":"css","selector":"table.a4 > tbody > tr:nth-of-type(1):nth-last-of-type(2)"},"weight":0.3953735520000001,"central":true,"cut":{"after":"Town","before":"\n","below":true}},{"find":{"by":"css","selector":"table.a4 td"},"weight":0.3525256,"index":0,"among":2,"central":true}],"shape":{"form":"text","longest":6},"taught":"Bergen"},{"name":"staff","kind":"number","rules":[{"find":{"by":"label","text":"Staff","up":1,"step":1,"tag":"td"},"weight":1.8900000000000001,"standing":true,"number":{"setting":"||"}},{"find":{"by":"css","selector":"table.a4 tr"},"weight":0.530978,"central":true,"standing":true,"number":{"setting":"word||"}},{"find":{"by":"css","selector":"table.a4 > tbody > tr:nth-of-type(2):nth-last-of-type(1)"},"weight":0.508337424,"central":true,"standing":true,"number":{"prefix":"Staff","setting":"word||"}}],"shape":{},"taught":"120"}],"landmarks":["body > div.a1","body > section.a2","section.a2 > h2.a3","section.a2 > table.a4"]},"url":"http://shop.localhost:8000/maker/1","charset":"UTF-8","quiet":0.1}','2026-12-29T05:39:50+00:00',1);
CREATE TABLE witnesses (
            member TEXT NOT NULL,
            version INTEGER NOT NULL,
            url TEXT NOT NULL,
            body TEXT NOT NULL,
            created TEXT NOT NULL,
            PRIMARY KEY (member, version, url),
            FOREIGN KEY (member, version) REFERENCES versions ON DELETE CASCADE
        );
INSERT INTO "witnesses" VALUES('shop-localhost-item-66226bbb',1,'http://shop.localhost:8000/item/1','{"url":"http://shop.localhost:8000/item/1","query":null,"records":[{"name":"Blue kettle"}],"surroundings":{},"places":[{"name":[{"before":["home"],"after":["$#"],"size":1,"reader":{},"heading":true,"titled":true}]}],"weakness":""}','2026-12-29T05:39:22+00:00');
INSERT INTO "witnesses" VALUES('shop-localhost-item-663ecd72',1,'http://shop.localhost:8000/item/1','{"url":"http://shop.localhost:8000/item/1","query":null,"records":[{"name":"Blue kettle","price":24.5}],"surroundings":{},"places":[{"name":[{"before":["home"],"after":["$#"],"size":1,"reader":{},"heading":true,"titled":true}],"price":[{"before":["bluekettle","home"],"after":[],"size":1,"reader":{"standing":true,"number":{"setting":"|$|"}}}]}],"weakness":""}','2026-12-29T05:39:23+00:00');
INSERT INTO "witnesses" VALUES('shop-localhost-books-41dd2804',1,'http://shop.localhost:8000/books','{"url":"http://shop.localhost:8000/books","query":null,"records":[{"title":"Amber harbour","price":20},{"title":"Amber island","price":21},{"title":"Amber lantern","price":22}],"surroundings":{},"places":[{"title":[{"before":["books"],"after":["$#","amberisland","$#","amberlantern","$#","ambermeadow","$#","brokenharbour"],"size":1,"reader":{},"heading":true}],"price":[{"before":["amberharbour","books"],"after":["amberisland","$#","amberlantern","$#","ambermeadow","$#","brokenharbour","$#"],"size":1,"reader":{"standing":true,"number":{"setting":"|$|"}}}]},{"title":[{"before":["$#","amberharbour","books"],"after":["$#","amberlantern","$#","ambermeadow","$#","brokenharbour","$#","next"],"size":1,"reader":{},"heading":true}],"price":[{"before":["amberisland","$#","amberharbour","books"],"after":["amberlantern","$#","ambermeadow","$#","brokenharbour","$#","next"],"size":1,"reader":{"standing":true,"number":{"setting":"|$|"}}}]},{"title":[{"before":["$#","amberisland","$#","amberharbour","books"],"after":["$#","ambermeadow","$#","brokenharbour","$#","next"],"size":1,"reader":{},"heading":true}],"price":[{"before":["amberlantern","$#","amberisland","$#","amberharbour","books"],"after":["ambermeadow","$#","brokenharbour","$#","next"],"size":1,"reader":{"standing":true,"number":{"setting":"|$|"}}}]}],"weakness":""}','2026-12-29T05:39:23+00:00');
INSERT INTO "witnesses" VALUES('shop-localhost-818facec',1,'http://shop.localhost:8000/','{"url":"http://shop.localhost:8000/","query":"amber","records":[{"title":"Amber harbour","price":20},{"title":"Amber island","price":21},{"title":"Amber lantern","price":22}],"surroundings":{},"places":[{"title":[{"before":["books"],"after":["$#","amberisland","$#","amberlantern","$#","ambermeadow","$#"],"size":1,"reader":{},"heading":true}],"price":[{"before":["amberharbour","books"],"after":["amberisland","$#","amberlantern","$#","ambermeadow","$#"],"size":1,"reader":{"standing":true,"number":{"setting":"|$|"}}}]},{"title":[{"before":["$#","amberharbour","books"],"after":["$#","amberlantern","$#","ambermeadow","$#"],"size":1,"reader":{},"heading":true}],"price":[{"before":["amberisland","$#","amberharbour","books"],"after":["amberlantern","$#","ambermeadow","$#"],"size":1,"reader":{"standing":true,"number":{"setting":"|$|"}}}]},{"title":[{"before":["$#","amberisland","$#","amberharbour","books"],"after":["$#","ambermeadow","$#"],"size":1,"reader":{},"heading":true}],"price":[{"before":["amberlantern","$#","amberisland","$#","amberharbour","books"],"after":["ambermeadow","$#"],"size":1,"reader":{"standing":true,"number":{"setting":"|$|"}}}]}],"weakness":""}','2026-12-29T05:39:27+00:00');
INSERT INTO "witnesses" VALUES('shop-localhost-new-d753f2c5',1,'http://shop.localhost:8000/new','{"url":"http://shop.localhost:8000/new","query":null,"records":[{"title":"Amber harbour","price":20},{"title":"Amber island","price":21},{"title":"Amber lantern","price":22}],"surroundings":{},"places":[{"title":[{"before":["new"],"after":["$#","amberisland","$#","amberlantern","$#","ambermeadow","$#","brokenharbour"],"size":1,"reader":{}}],"price":[{"before":["amberharbour","new"],"after":["amberisland","$#","amberlantern","$#","ambermeadow","$#","brokenharbour","$#"],"size":1,"reader":{"standing":true,"number":{"setting":"|$|"}}}]},{"title":[{"before":["$#","amberharbour","new"],"after":["$#","amberlantern","$#","ambermeadow","$#","brokenharbour","$#","loadmore"],"size":1,"reader":{}}],"price":[{"before":["amberisland","$#","amberharbour","new"],"after":["amberlantern","$#","ambermeadow","$#","brokenharbour","$#","loadmore"],"size":1,"reader":{"standing":true,"number":{"setting":"|$|"}}}]},{"title":[{"before":["$#","amberisland","$#","amberharbour","new"],"after":["$#","ambermeadow","$#","brokenharbour","$#","loadmore"],"size":1,"reader":{}}],"price":[{"before":["amberlantern","$#","amberisland","$#","amberharbour","new"],"after":["ambermeadow","$#","brokenharbour","$#","loadmore"],"size":1,"reader":{"standing":true,"number":{"setting":"|$|"}}}]}],"weakness":""}','2026-12-29T05:39:37+00:00');
INSERT INTO "witnesses" VALUES('shop-localhost-item-663ecd72',1,'http://shop.localhost:8000/item/2','{"url":"http://shop.localhost:8000/item/2","query":null,"records":[{"name":"Desk lamp","price":1089}],"surroundings":{},"places":[{"name":[{"before":["home"],"after":["$#"],"size":1,"reader":{},"heading":true,"titled":true}],"price":[{"before":["desklamp","home"],"after":[],"size":1,"reader":{"standing":true,"number":{"setting":"|$|"}}}]}],"weakness":""}','2026-12-29T05:39:42+00:00');
INSERT INTO "witnesses" VALUES('shop-localhost-item-663ecd72',1,'http://shop.localhost:8000/item/3','{"url":"http://shop.localhost:8000/item/3","query":null,"records":[{"name":"Iron pan","price":31.25}],"surroundings":{},"places":[{"name":[{"before":["home"],"after":["$#"],"size":1,"reader":{},"heading":true,"titled":true}],"price":[{"before":["ironpan","home"],"after":[],"size":1,"reader":{"standing":true,"number":{"setting":"|$|"}}}]}],"weakness":""}','2026-12-29T05:39:42+00:00');
INSERT INTO "witnesses" VALUES('shop-localhost-maker-e32ba59d',1,'http://shop.localhost:8000/maker/1','{"url":"http://shop.localhost:8000/maker/1","query":null,"records":[{"maker":"Nordhaus Works","town":"Bergen","staff":120}],"surroundings":{},"places":[{"maker":[{"before":["home"],"after":["town","bergen","staff","#"],"size":1,"reader":{},"heading":true,"titled":true}],"town":[{"before":["town","nordhausworks","home"],"after":["staff","#"],"size":1,"reader":{}}],"staff":[{"before":["staff","bergen","town","nordhausworks","home"],"after":[],"size":1,"reader":{"standing":true,"number":{"setting":"||"}}}]}],"weakness":""}','2026-12-29T05:39:45+00:00');
INSERT INTO "witnesses" VALUES('shop-localhost-maker-e32ba59d',1,'http://shop.localhost:8000/maker/2','{"url":"http://shop.localhost:8000/maker/2","query":null,"records":[{"maker":"Lumen Lights","town":"Ghent","staff":45}],"surroundings":{},"places":[{"maker":[{"before":["home"],"after":["town","ghent","staff","#"],"size":1,"reader":{},"heading":true,"titled":true}],"town":[{"before":["town","lumenlights","home"],"after":["staff","#"],"size":1,"reader":{}}],"staff":[{"before":["staff","ghent","town","lumenlights","home"],"after":[],"size":1,"reader":{"standing":true,"number":{"setting":"||"}}}]}],"weakness":""}','2026-12-29T05:39:45+00:00');
INSERT INTO "witnesses" VALUES('shop-localhost-maker-e32ba59d',2,'http://shop.localhost:8000/maker/1','{"url":"http://shop.localhost:8000/maker/1","query":null,"records":[{"maker":"Nordhaus Works","town":"Bergen","staff":120}],"surroundings":{},"places":[{"maker":[{"before":["home"],"after":["town","bergen","staff","#"],"size":1,"reader":{},"heading":true,"titled":true}],"town":[{"before":["town","nordhausworks","home"],"after":["staff","#"],"size":1,"reader":{}}],"staff":[{"before":["staff","bergen","town","nordhausworks","home"],"after":[],"size":1,"reader":{"standing":true,"number":{"setting":"||"}}}]}],"weakness":""}','2026-12-29T05:39:50+00:00');
INSERT INTO "witnesses" VALUES('shop-localhost-maker-e32ba59d',2,'http://shop.localhost:8000/maker/2','{"url":"http://shop.localhost:8000/maker/2","query":null,"records":[{"maker":"Lumen Lights","town":"Ghent","staff":45}],"surroundings":{},"places":[{"maker":[{"before":["home"],"after":["town","ghent","staff","#"],"size":1,"reader":{},"heading":true,"titled":true}],"town":[{"before":["town","lumenlights","home"],"after":["staff","#"],"size":1,"reader":{}}],"staff":[{"before":["staff","ghent","town","lumenlights","home"],"after":[],"size":1,"reader":{"standing":true,"number":{"setting":"||"}}}]}],"weakness":""}','2026-12-29T05:39:50+00:00');
CREATE INDEX members_by_host ON members (host);
CREATE INDEX keywords_by_word ON keywords (keyword);
CREATE TRIGGER keep_runs AFTER UPDATE OF last_run_ms ON members BEGIN
            INSERT INTO runs VALUES (
                new.id,
                coalesce((SELECT max(number) FROM runs WHERE member = new.id), 0) + 1,
                CASE new.fail_count WHEN old.fail_count
                    THEN new.last_success ELSE new.last_failure END,
                new.fail_count = old.fail_count,
                new.last_run_ms,
                new.last_run_version
            );
            DELETE FROM runs WHERE member = new.id
                AND number <= (SELECT max(number) FROM runs WHERE member = new.id) - 100;
        END;
COMMIT;
