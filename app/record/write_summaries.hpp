// Turns the device's summaries into those of arrays, and finds where NaNs and infinities begin.
#pragma once

#include "app/record/draft.hpp"
#include "app/trace/recording.hpp"

namespace gridscope::record {

// Nothing for a struct of several, or with padding.
std::optional<Scalar> common_scalar(const Type& type);
bool is_summed_up(std::optional<Scalar> scalar);

void add_onset(Recording& recording, const Onset& onset);

// Gives each summary to the array and the operation that it is of.
void share_summaries(std::span<Draft> drafts, const Tiles& tiles);

// By the types that the arrays have now. It leaves out what a later node of a graph overwrote.
std::vector<WriteSummary> summaries_of(const Draft& draft);

// Data is mostly copied in before a kernel shows its type, so the summaries of such copies wait.
void keep_untyped(const Draft& draft, EventId event);
std::vector<Onset> take_untyped(Region& region);

struct HeldOnset {
  Onset onset;
  const RegionAccess* write;
};

// Follows which arrays hold NaNs and infinities. Returns those that this event is the origin of.
std::vector<HeldOnset> find_onsets(const Draft& draft, const Event& event, const Call& call,
                                   bool reads_unwritten);

}  // namespace gridscope::record
