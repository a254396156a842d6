"""The REST router, its errors and paging, and the routes that span apps."""
