-- A library as format 6 stores it. It is never edited: every later release must open it.
PRAGMA user_version = 6;
BEGIN TRANSACTION;
CREATE TABLE chores (name TEXT PRIMARY KEY, rounds INTEGER NOT NULL);
CREATE TABLE keywords (
            member TEXT NOT NULL REFERENCES members ON DELETE CASCADE,
            keyword TEXT NOT NULL, borrowed INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (member, keyword)
        );
INSERT INTO "keywords" VALUES('shop-localhost-item-663ecd72','shop.localhost',0);
INSERT INTO "keywords" VALUES('shop-localhost-item-663ecd72','shop',0);
INSERT INTO "keywords" VALUES('shop-localhost-list-afe1d72f','shop.localhost',0);
INSERT INTO "keywords" VALUES('shop-localhost-list-afe1d72f','shop',0);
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
        , origin TEXT NOT NULL DEFAULT 'learned', intent TEXT NOT NULL DEFAULT '', died TEXT, merged_into TEXT, status_before_merge TEXT, possible_duplicate_of TEXT, last_run_ms INTEGER, last_run_version INTEGER, amended TEXT, amended_from TEXT, name TEXT, pinned INTEGER NOT NULL DEFAULT 0);
INSERT INTO "members" VALUES('shop-localhost-item-663ecd72','recipe','probation',1,'shop.localhost','shop.localhost:8000/item/*','["name","price"]',0,'',1,1,0,1,0,'2026-12-29T05:40:04+00:00','2026-12-29T05:40:04+00:00',NULL,'learned','shop-localhost-item-663ecd72',NULL,NULL,NULL,NULL,159,1,NULL,NULL,'items',1);
INSERT INTO "members" VALUES('shop-localhost-list-afe1d72f','recipe','probation',1,'shop.localhost','shop.localhost:8000/list','["name","url","price"]',1,'',1,0,0,0,0,'2026-12-29T05:40:07+00:00',NULL,NULL,'learned','shop-localhost-list-afe1d72f',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "members" VALUES('new-books','recipe','probation',1,'','','[]',0,'',0,1,0,1,0,'2026-12-29T05:40:11+00:00','2026-12-29T05:40:11+00:00',NULL,'home','',NULL,NULL,NULL,NULL,991,1,'{"format":2,"route":"json","template":{"fields":[{"name":"title","rules":[{"find":{"by":"css","selector":""},"weight":0.62468,"drop":["b.cost"]},{"find":{"by":"css","selector":":scope > cite"},"weight":0.2}],"shape":{"form":"text","longest":14}},{"name":"price","kind":"number","rules":[{"find":{"by":"css","selector":"b.cost"},"weight":1.1530959999999997,"standing":true,"number":{"setting":"|$|"}},{"find":{"by":"css","selector":""},"weight":0.8012199999999998,"standing":true,"number":{"setting":"word|$|"}},{"find":{"by":"css","selector":":scope > b"},"weight":0.236,"standing":true,"number":{"setting":"|$|"}}],"shape":{}}],"records":{"selectors":["#shelf > p.arrival","main > div > p:has( > cite)","#shelf > p"]},"landmarks":["div > p.arrival","p.arrival > b.cost"]},"url":"http://shop.localhost:8000/new","charset":"UTF-8","quiet":0.2,"feed":{"request":{"method":"GET","origin":"http://shop.localhost:8000","cookies":false,"path":["","api"],"query":{"page":["1"]},"header":{"accept":"*/*"}},"slots":[],"page":{"origin":"http://shop.localhost:8000","/1":"new"},"rows":["items"],"picks":{"title":[{"path":["title"]}],"price":[{"path":["price"]}]},"usual":["/next: number"],"audited":1798522811}}','8f06c0803b690c52410995eab51233787dc2caff468e13994703ffeab48fb967',NULL,0);
CREATE TABLE notices (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            watch TEXT NOT NULL REFERENCES watches ON DELETE CASCADE,
            url TEXT NOT NULL,
            title TEXT NOT NULL,
            body TEXT NOT NULL
        );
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
INSERT INTO "runs" VALUES('new-books',1,'2026-12-29T05:40:11+00:00',1,991,1);
INSERT INTO "runs" VALUES('shop-localhost-item-663ecd72',1,'2026-12-29T05:40:04+00:00',1,159,1);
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
            created TEXT NOT NULL, follows INTEGER, cause TEXT NOT NULL DEFAULT 'taught',
            PRIMARY KEY (member, version)
        );
INSERT INTO "versions" VALUES('shop-localhost-item-663ecd72',1,'{"format":2,"route":"fetch","template":{"fields":[{"name":"name","rules":[{"find":{"by":"css","selector":"h1.product-name"},"weight":1.911,"central":true},{"find":{"by":"css","selector":"h1"},"weight":1.3611,"central":true},{"find":{"by":"css","selector":"title"},"weight":0.7412759999999998,"source":1,"central":true,"cut":{"before":" | ","before_count":-1}},{"find":{"by":"css","selector":"main > h1"},"weight":0.47184800000000005,"central":true}],"shape":{"form":"text","longest":11},"taught":"Bluekettle"},{"name":"price","kind":"number","rules":[{"find":{"by":"css","selector":"p.price"},"weight":1.911,"central":true,"standing":true,"number":{"setting":"|$|","decimal":"."}},{"find":{"by":"css","selector":"main"},"weight":0.6305,"central":true,"standing":true,"number":{"setting":"|$|","decimal":"."}},{"find":{"by":"label","text":"Home","up":2,"step":1,"tag":"main"},"weight":0.34047,"standing":true,"number":{"setting":"|$|","decimal":"."}}],"shape":{},"taught":"24.5"}],"landmarks":["main > h1.product-name","main > p.price"]},"url":"http://shop.localhost:8000/item/1","charset":"UTF-8","quiet":0.1}','2026-12-29T05:40:04+00:00',NULL,'taught');
INSERT INTO "versions" VALUES('shop-localhost-list-afe1d72f',1,'{"format":2,"route":"fetch","template":{"fields":[{"name":"name","rules":[{"find":{"by":"css","selector":""},"weight":0.62468,"drop":["b"]},{"find":{"by":"css","selector":"a[href*=\"/item/\"]"},"weight":0.42},{"find":{"by":"css","selector":":scope > a"},"weight":0.2}],"shape":{"form":"text","longest":6}},{"name":"url","rules":[{"find":{"by":"css","selector":"a[href]"},"weight":1.0377863999999999,"attribute":"href","link":true},{"find":{"by":"css","selector":"a[href*=\"/item/\"]"},"weight":0.9686006399999999,"attribute":"href","link":true},{"find":{"by":"css","selector":":scope > a"},"weight":0.9686006399999999,"attribute":"href","link":true}],"shape":{"form":"link","longest":33}},{"name":"price","kind":"number","rules":[{"find":{"by":"css","selector":""},"weight":0.6789999999999999,"standing":true,"number":{"setting":"word|€|","decimal":","}},{"find":{"by":"css","selector":":scope > b"},"weight":0.2,"standing":true,"number":{"setting":"|€|","decimal":","}}],"shape":{}}],"records":{"selectors":["ul.goods > li:has( > a[href*=\"/item/\"])","li"]},"landmarks":["body > ul.goods"]},"url":"http://shop.localhost:8000/list","charset":"UTF-8","quiet":0.1}','2026-12-29T05:40:07+00:00',NULL,'taught');
CREATE TABLE watch_runs (
            watch TEXT NOT NULL REFERENCES watches ON DELETE CASCADE,
            seq INTEGER NOT NULL,
            has_changes INTEGER NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (watch, seq)
        );
INSERT INTO "watch_runs" VALUES('item',33554458,1,'{"name":"item","seq":33554458,"at":"2026-12-30T05:37:07+00:00","status":"success","reason":null,"complete":true,"added":[{"name":"Desk lamp","price":1089}],"removed":[],"changed":[],"error":null,"hint":null,"note":null}');
CREATE TABLE watches (
            name TEXT PRIMARY KEY, body TEXT NOT NULL, due REAL NOT NULL, known TEXT
        );
INSERT INTO "watches" VALUES('item','{"name":"item","request":{"target":{"url":"http://shop.localhost:8000/item/2"}},"key":[],"every":3600.0,"notify":[],"failures":0,"last":{"seq":33554458,"at":"2026-12-30T05:37:07+00:00","status":"success","reason":null,"complete":true}}',1.79861262731254553789e+09,'[[{"name":"Desk lamp","price":1089},true]]');
CREATE TABLE witnesses (
            member TEXT NOT NULL,
            version INTEGER NOT NULL,
            url TEXT NOT NULL,
            body TEXT NOT NULL,
            created TEXT NOT NULL,
            PRIMARY KEY (member, version, url),
            FOREIGN KEY (member, version) REFERENCES versions ON DELETE CASCADE
        );
INSERT INTO "witnesses" VALUES('shop-localhost-item-663ecd72',1,'http://shop.localhost:8000/item/1','{"url":"http://shop.localhost:8000/item/1","query":null,"records":[{"name":"Blue kettle","price":24.5}],"surroundings":{},"places":[{"name":[{"before":["home"],"after":["$#"],"size":1,"reader":{},"heading":true,"titled":true}],"price":[{"before":["bluekettle","home"],"after":[],"size":1,"reader":{"standing":true,"number":{"setting":"|$|"}}}]}],"weakness":""}','2026-12-29T05:40:04+00:00');
INSERT INTO "witnesses" VALUES('shop-localhost-item-663ecd72',1,'http://shop.localhost:8000/item/2','{"url":"http://shop.localhost:8000/item/2","query":null,"records":[{"name":"Desk lamp","price":1089}],"surroundings":{},"places":[{"name":[{"before":["home"],"after":["$#"],"size":1,"reader":{},"heading":true,"titled":true}],"price":[{"before":["desklamp","home"],"after":[],"size":1,"reader":{"standing":true,"number":{"setting":"|$|"}}}]}],"weakness":""}','2026-12-29T05:40:04+00:00');
INSERT INTO "witnesses" VALUES('shop-localhost-list-afe1d72f',1,'http://shop.localhost:8000/list','{"url":"http://shop.localhost:8000/list","query":null,"records":[{"name":"Kettle","url":"http://shop.localhost:8000/item/1","price":24.5},{"name":"Lamp","url":"http://shop.localhost:8000/item/2","price":1089}],"surroundings":{},"places":[{"name":[{"before":[],"after":["#€","lamp","#€"],"size":1,"reader":{}}],"url":[{"before":[],"after":["#€","lamp","#€"],"size":1,"reader":{"attribute":"href","link":true}}],"price":[{"before":["kettle"],"after":["lamp","#€"],"size":1,"reader":{"standing":true,"number":{"setting":"|€|"}}}]},{"name":[{"before":["#€","kettle"],"after":["#€"],"size":1,"reader":{}}],"url":[{"before":["#€","kettle"],"after":["#€"],"size":1,"reader":{"attribute":"href","link":true}}],"price":[{"before":["lamp","#€","kettle"],"after":[],"size":1,"reader":{"standing":true,"number":{"setting":"|€|"}}}]}],"weakness":""}','2026-12-29T05:40:07+00:00');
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
CREATE UNIQUE INDEX members_by_name ON members (name);
DELETE FROM "sqlite_sequence";
COMMIT;
