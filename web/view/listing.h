// Filters, sorts and sums up the episodes of a catalogue.

#ifndef XWORLD_WEB_VIEW_LISTING_H_
#define XWORLD_WEB_VIEW_LISTING_H_

#include "absl/status/statusor.h"
#include "web/http.h"
#include "web/view/catalogue.h"
#include "web/view/listing.pb.h"

namespace xworld::web {

// The query may have `run`, `agent`, `ending`, `seed`, `least` and `most` of the score, `sort`,
// `order` and `offset`.
absl::StatusOr<Listing> List(const FolderIndex& folder_index, const Request& request);

}  // namespace xworld::web

#endif  // XWORLD_WEB_VIEW_LISTING_H_
