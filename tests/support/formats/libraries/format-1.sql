-- A library as format 1 stores it. It is never edited: every later release must open it.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE keywords (
            member TEXT NOT NULL REFERENCES members ON DELETE CASCADE,
            keyword TEXT NOT NULL,
            PRIMARY KEY (member, keyword)
        );
INSERT INTO "keywords" VALUES('shop-localhost-item-8ff047e9','shop.localhost');
INSERT INTO "keywords" VALUES('shop-localhost-item-8ff047e9','shop');
INSERT INTO "keywords" VALUES('shop-localhost-list-b4fd3abb','shop.localhost');
INSERT INTO "keywords" VALUES('shop-localhost-list-b4fd3abb','shop');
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
        );
INSERT INTO "members" VALUES('shop-localhost-item-8ff047e9','recipe','probation',1,'shop.localhost','shop.localhost:8000/item/*','["name","price"]',0,'',1,1,0,1,0,'2026-12-25T14:29:04+00:00','2026-12-25T14:29:04+00:00',NULL);
INSERT INTO "members" VALUES('shop-localhost-list-b4fd3abb','recipe','probation',1,'shop.localhost','shop.localhost:8000/list','["name","url","price"]',1,'',1,0,0,0,0,'2026-12-25T14:29:05+00:00',NULL,NULL);
CREATE TABLE seq (reserved INTEGER NOT NULL);
INSERT INTO "seq" VALUES(16777216);
CREATE TABLE versions (
            member TEXT NOT NULL REFERENCES members ON DELETE CASCADE,
            version INTEGER NOT NULL,
            body TEXT NOT NULL,
            created TEXT NOT NULL,
            PRIMARY KEY (member, version)
        );
INSERT INTO "versions" VALUES('shop-localhost-item-8ff047e9',1,'{"format":1,"route":"fetch","template":{"fields":[{"name":"name","rules":[{"find":{"by":"css","selector":"h1.product-name"},"weight":1.911,"central":true},{"find":{"by":"css","selector":"h1"},"weight":1.3611,"central":true},{"find":{"by":"css","selector":"title"},"weight":0.7412759999999998,"source":1,"central":true,"cut":{"before":" | ","before_count":-1}},{"find":{"by":"css","selector":"main > h1"},"weight":0.47184800000000005,"central":true}],"shape":{"form":"text","longest":11},"taught":"Bluekettle"},{"name":"price","kind":"number","rules":[{"find":{"by":"css","selector":"p.price"},"weight":1.911,"central":true,"standing":true,"number":{"setting":"|$|","decimal":"."}},{"find":{"by":"css","selector":"main"},"weight":0.6305,"central":true,"standing":true,"number":{"setting":"|$|","decimal":"."}},{"find":{"by":"label","text":"Home","up":2,"step":1,"tag":"main"},"weight":0.34047,"standing":true,"number":{"setting":"|$|","decimal":"."}}],"shape":{},"taught":"24.5"}]},"url":"http://shop.localhost:8000/item/1","charset":"UTF-8","quiet":0.1}','2026-12-25T14:29:04+00:00');
INSERT INTO "versions" VALUES('shop-localhost-list-b4fd3abb',1,'{"format":1,"route":"fetch","template":{"fields":[{"name":"name","rules":[{"find":{"by":"css","selector":""},"weight":0.62468,"drop":["b"]},{"find":{"by":"css","selector":"a[href*=\"/item/\"]"},"weight":0.42},{"find":{"by":"css","selector":":scope > a"},"weight":0.2}],"shape":{"form":"text","longest":6}},{"name":"url","rules":[{"find":{"by":"css","selector":"a[href]"},"weight":1.0377863999999999,"attribute":"href","link":true},{"find":{"by":"css","selector":"a[href*=\"/item/\"]"},"weight":0.9686006399999999,"attribute":"href","link":true},{"find":{"by":"css","selector":":scope > a"},"weight":0.9686006399999999,"attribute":"href","link":true}],"shape":{"form":"link","longest":35}},{"name":"price","kind":"number","rules":[{"find":{"by":"css","selector":""},"weight":0.6789999999999999,"standing":true,"number":{"setting":"word|€|","decimal":"."}},{"find":{"by":"css","selector":":scope > b"},"weight":0.2,"standing":true,"number":{"setting":"|€|","decimal":"."}}],"shape":{}}],"records":{"selectors":["ul.goods > li:has( > a[href*=\"/item/\"])","li"]}},"url":"http://shop.localhost:8000/list","charset":"UTF-8","quiet":0.1}','2026-12-25T14:29:05+00:00');
CREATE TABLE witnesses (
            member TEXT NOT NULL,
            version INTEGER NOT NULL,
            url TEXT NOT NULL,
            body TEXT NOT NULL,
            created TEXT NOT NULL,
            PRIMARY KEY (member, version, url),
            FOREIGN KEY (member, version) REFERENCES versions ON DELETE CASCADE
        );
INSERT INTO "witnesses" VALUES('shop-localhost-item-8ff047e9',1,'http://shop.localhost:8000/item/1','{"url":"http://shop.localhost:8000/item/1","query":null,"records":[{"name":"Blue kettle","price":24.5}],"surroundings":{"name":{"before":"Home","after":"$24.50"},"price":{"before":"Blue kettle","after":""}}}','2026-12-25T14:29:04+00:00');
INSERT INTO "witnesses" VALUES('shop-localhost-item-8ff047e9',1,'http://shop.localhost:8000/item/2','{"url":"http://shop.localhost:8000/item/2","query":null,"records":[{"name":"Desk lamp","price":1089}],"surroundings":{"name":{"before":"Home","after":"$1,089.00"},"price":{"before":"Desk lamp","after":""}}}','2026-12-25T14:29:04+00:00');
INSERT INTO "witnesses" VALUES('shop-localhost-list-b4fd3abb',1,'http://shop.localhost:8000/list','{"url":"http://shop.localhost:8000/list","query":null,"records":[{"name":"Kettle","url":"http://shop.localhost:8000/item/1","price":24.5},{"name":"Lamp","url":"http://shop.localhost:8000/item/2","price":1089}],"surroundings":{"name":{"before":"","after":"Lamp"},"url":{"before":"","after":"24,50 €"},"price":{"before":"","after":"Lamp"}}}','2026-12-25T14:29:05+00:00');
CREATE INDEX members_by_host ON members (host);
COMMIT;
