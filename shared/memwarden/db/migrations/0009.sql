-- From format 8 to format 9. Each change here also stands in ../schema.sql.

ALTER TABLE turns ADD COLUMN keep INTEGER NOT NULL DEFAULT 0;
