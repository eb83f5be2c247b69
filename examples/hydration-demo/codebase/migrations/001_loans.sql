CREATE TABLE loans (copy_id integer PRIMARY KEY, reader_id integer NOT NULL, due date NOT NULL);
