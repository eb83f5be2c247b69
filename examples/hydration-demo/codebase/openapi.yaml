openapi: 3.1.0
info: { title: Shelf, version: "1" }
paths:
  /loans:
    post:
      responses:
        "201": { description: The book is lent. }
        "409": { description: No copy is free. }
