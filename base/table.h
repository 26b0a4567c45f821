// Tables and numbers as text for people.

#ifndef XWORLD_BASE_TABLE_H_
#define XWORLD_BASE_TABLE_H_

#include <string>
#include <vector>

namespace xworld {

// Rows of cells, the first of them the headings.
using Table = std::vector<std::vector<std::string>>;

// Rounds the value, and puts commas between the thousands.
std::string Grouped(double value);

// The first column is aligned to the left, and the others to the right.
std::string AsText(Table table);

}  // namespace xworld

#endif  // XWORLD_BASE_TABLE_H_
