// Reports as text for a terminal.

#ifndef XWORLD_CLI_TABLES_H_
#define XWORLD_CLI_TABLES_H_

#include "eval/report.pb.h"

namespace xworld::cli {

void PrintReport(const v1::Report& report);
void PrintComparisons(const google::protobuf::RepeatedPtrField<v1::Comparison>& comparisons);

// Says what the brackets in the tables above mean.
void PrintIntervalNote();

}  // namespace xworld::cli

#endif  // XWORLD_CLI_TABLES_H_
