-- Written by tabwright 0.1.0. Never edit this file.
PRAGMA application_id = 1953981044;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE "entries" (
    position INTEGER PRIMARY KEY, line INTEGER NOT NULL, input TEXT NOT NULL, nth INTEGER NOT NULL,
    row TEXT NOT NULL, site TEXT NOT NULL,
    reason TEXT, result TEXT, again INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "entries" VALUES(1,2,'"http://shop.localhost:8000/item/1"',1,'{"place": "shelf 1"}','''shop.localhost:8000''',NULL,'{"status": "success", "data": {"results": [{"name": "Blue kettle", "price": 24.5}]}, "reason": null, "error": null, "hint": null, "note": null, "debug": null, "member": "shop-localhost-item-663ecd72", "served_by": "member", "seq": 16777231, "outline": null}',0);
INSERT INTO "entries" VALUES(2,3,'"http://shop.localhost:8000/item/2"',1,'{"place": "shelf 2"}','''shop.localhost:8000''',NULL,'{"status": "success", "data": {"results": [{"name": "Desk lamp", "price": 1089}]}, "reason": null, "error": null, "hint": null, "note": null, "debug": null, "member": "shop-localhost-item-663ecd72", "served_by": "member", "seq": 16777244, "outline": null}',0);
INSERT INTO "entries" VALUES(3,4,'"http://shop.localhost:8000/item/404"',1,'{"place": "shelf 404"}','''shop.localhost:8000''','not_found','{"status": "fail", "data": null, "reason": "not_found", "error": "http://shop.localhost:8000/item/404 answered with HTTP 404.", "hint": "Check the address.", "note": null, "debug": {"url": "http://shop.localhost:8000/item/404", "title": "", "body_excerpt": "Nothing here"}, "member": "shop-localhost-item-663ecd72", "served_by": null, "seq": 16777256, "outline": null}',0);
INSERT INTO "entries" VALUES(4,5,'"http://shop.localhost:8000/item/4"',1,'{"place": "shelf 4"}','''shop.localhost:8000''',NULL,NULL,0);
INSERT INTO "entries" VALUES(5,6,'"http://shop.localhost:8000/item/5"',1,'{"place": "shelf 5"}','''shop.localhost:8000''',NULL,NULL,0);
INSERT INTO "entries" VALUES(6,7,'"http://shop.localhost:8000/item/6"',1,'{"place": "shelf 6"}','''shop.localhost:8000''',NULL,NULL,0);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('asked','{"examples": [{"name": "Blue kettle", "price": 24.5}]}');
INSERT INTO "facts" VALUES('lesson','{"examples": [{"name": "Blue kettle", "price": 24.5}], "target": {"url": "http://shop.localhost:8000/item/1"}}');
INSERT INTO "facts" VALUES('store','null');
INSERT INTO "facts" VALUES('taught','true');
INSERT INTO "facts" VALUES('output','[[1112, 1871150110, ""]]');
COMMIT;
