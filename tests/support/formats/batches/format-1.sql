-- A batch's state in format 1. Never edit this file.
PRAGMA application_id = 1953981044;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE "entries" (
    position INTEGER PRIMARY KEY, line INTEGER NOT NULL, input TEXT NOT NULL, nth INTEGER NOT NULL,
    row TEXT NOT NULL, site TEXT NOT NULL,
    reason TEXT, result TEXT, again INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "entries" VALUES(1,1,'"http://shop.localhost/item/0"',1,'{}','''shop.localhost''',NULL,'{"status": "success", "data": {"results": [{"name": "Item 0", "price": 100}]}, "reason": null, "error": null, "hint": null, "note": null, "debug": null, "member": "shop-item", "served_by": "member", "seq": 7, "outline": null}',0);
INSERT INTO "entries" VALUES(2,2,'"http://shop.localhost/item/1"',1,'{}','''shop.localhost''',NULL,'{"status": "success", "data": {"results": [{"name": "Item 1", "price": 101}]}, "reason": null, "error": null, "hint": null, "note": null, "debug": null, "member": "shop-item", "served_by": "member", "seq": 8, "outline": null}',0);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('asked','{"examples": [{"name": "Item 0", "price": 100}]}');
INSERT INTO "facts" VALUES('taught','true');
INSERT INTO "facts" VALUES('output','[[534, 2058313400, ""]]');
COMMIT;
