-- A crawl's state as format 1 stores it. It is never edited: every later release must open it.
PRAGMA application_id = 1953981298;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE again (page INTEGER PRIMARY KEY, state TEXT NOT NULL);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('asked','{"scope": {"url": "http://shop.localhost:8000/a", "include": [], "exclude": [], "match": [], "depth": null, "sitemap": true, "robots": true}}');
INSERT INTO "facts" VALUES('landed','"http://shop.localhost:8000/a"');
INSERT INTO "facts" VALUES('home','"shop.localhost:8000"');
INSERT INTO "facts" VALUES('sitemaps','1');
INSERT INTO "facts" VALUES('mapped','true');
INSERT INTO "facts" VALUES('output','[[410, 1960785305, ""]]');
CREATE TABLE families (name TEXT PRIMARY KEY, barren INTEGER NOT NULL);
CREATE TABLE files (name TEXT PRIMARY KEY COLLATE NOCASE, url TEXT NOT NULL UNIQUE);
CREATE TABLE outcomes (
        page INTEGER NOT NULL UNIQUE, url TEXT NOT NULL, reason TEXT, result TEXT NOT NULL
    );
INSERT INTO "outcomes" VALUES(1,'http://shop.localhost:8000/a',NULL,'{"status": "success", "data": {"results": [{"url": "http://shop.localhost:8000/a", "title": "", "content": "# First\n\n[Next](http://shop.localhost:8000/b)"}]}, "reason": null, "error": null, "hint": null, "note": null, "debug": null, "member": null, "served_by": null, "seq": 50331669, "outline": null, "complete": true, "total": null, "doubts": [], "evidence": null}');
CREATE TABLE pages (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, url TEXT NOT NULL, kind TEXT NOT NULL,
        state TEXT NOT NULL, depth INTEGER NOT NULL, is_inbred INTEGER NOT NULL DEFAULT 0,
        title TEXT, likeness TEXT, canonical TEXT
    );
INSERT INTO "pages" VALUES(1,'shop.localhost:8000/a?','http://shop.localhost:8000/a','page','done',0,0,'','shop.localhost:8000/a  10 uj6',NULL);
INSERT INTO "pages" VALUES(2,'shop.localhost:8000/b?','http://shop.localhost:8000/b','page','pending',1,0,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(3,'sitemap shop.localhost:8000/sitemap.xml?','http://shop.localhost:8000/sitemap.xml','sitemap','pending',0,0,NULL,NULL,NULL);
CREATE INDEX by_state ON pages (state, id);
CREATE INDEX by_likeness ON pages (likeness) WHERE likeness IS NOT NULL;
COMMIT;
