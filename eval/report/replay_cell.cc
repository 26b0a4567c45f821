#include "eval/report/replay_cell.h"

#include "absl/strings/str_format.h"
#include "eval/report/cells.h"
#include "eval/report/document.h"
#include "eval/report/escape.h"

namespace xworld {
namespace {

// A browser keeps only about 16 WebGL contexts, and a page takes two. So the cells of a notebook
// share four frames, and one that needs another takes the oldest, if it can from out of view.
// The browser itself tells a custom element when the notebook adds, moves or removes its cell.
constexpr std::string_view kScript = R"(<script>
if (!customElements.get("xworld-replay")) {
  const MOST_FRAMES = 4, HEIGHT = "620px", framed = new Set();
  const watcher = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) target.inView = isIntersecting;
    for (const { target } of changes) if (target.inView) target.play();
  });
  customElements.define("xworld-replay", class extends HTMLElement {
    connectedCallback() {
      this.style.cssText = `display: block; position: relative; max-width: 900px; height: ${HEIGHT}`;
      this.button ??= Object.assign(document.createElement("button"), {
        textContent: "Play", onclick: () => this.play() });
      this.append(this.button);
      watcher.observe(this);
    }
    disconnectedCallback() {
      watcher.unobserve(this);
      this.stop();
    }
    play() {
      if (framed.has(this)) return;
      const all = [...framed];
      if (all.length >= MOST_FRAMES) (all.find((each) => !each.inView) ?? all[0]).stop();
      framed.add(this);
      this.frame = Object.assign(document.createElement("iframe"), {
        sandbox: "allow-scripts allow-forms allow-downloads", title: "An XWorld replay",
        srcdoc: this.dataset.page });
      this.frame.style.cssText = "position: absolute; inset: 0; width: 100%; height: 100%; border: 0";
      this.append(this.frame);
    }
    stop() {
      framed.delete(this);
      this.frame?.remove();
    }
  });
}
</script>)";

}  // namespace

std::string ReplayCell(std::string_view title, const v1::EpisodeRecord& outcome,
                       std::string_view pictures, const absl::StatusOr<std::string>& page) {
  const std::string caption = absl::StrFormat(
      "<p><b>%s</b> scored %s in %s. Ending: %s.</p>\n", EscapeHtml(title),
      Grouped(outcome.score()), Clock(outcome.last_frame()), EndingName(outcome.ending()));
  if (!page.ok()) {
    return Document::AsCell(absl::StrFormat(R"(%s%s<p class="note">It cannot play here: %s</p>)",
                                            caption, pictures,
                                            EscapeHtml(page.status().message())));
  }
  return Document::AsCell(absl::StrFormat(R"(%s%s<xworld-replay data-page="%s">%s</xworld-replay>)",
                                          caption, kScript, EscapeHtml(*page), pictures));
}

}  // namespace xworld
