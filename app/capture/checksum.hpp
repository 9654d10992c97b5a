// A hash of a capture's tables, since SQLite does not notice a changed bit inside a row.
#pragma once

#include <string>

namespace SQLite {
class Database;
}

namespace gridscope {

// In hex. It leaves out the key `checksum`, and compressed contents, which have their own hashes.
std::string checksum_of(SQLite::Database& database);

}  // namespace gridscope
