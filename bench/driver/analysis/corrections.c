#include "analysis/corrections.h"

#include <gsl/gsl_statistics.h>
#include <math.h>

enum { ROUNDS_PER_FREAK = 8, FEWEST_OLD_ROUNDS = 4, ENOUGH_OLD_ROUNDS = 8 };

static const double SLOW_ROUND = 0.08, SLOW_SCATTERS = 4; /* it is beyond both */
static const double LUCKY_ERRORS = 3;     /* the standard errors that luck explains */
static const double LARGEST_LUCK = 0.03;  /* whatever those say */
static const double LARGEST_DRIFT = 0.47; /* 1.6 times */
static const double ALONE_SHARE = 0.15;   /* of an effect: how far off the old rounds may be */
static const double EVEN_SPIKES = 0.1;    /* more are the workload's own, and not interrupts */

static double log_ratio_at(PairedSamples samples, size_t index)
{
    bool is_there =
        index < samples.count && samples.variant[index] > 0 && samples.baseline[index] > 0;
    return is_there ? log(samples.variant[index] / samples.baseline[index]) : NAN;
}

/* Results in format version 1 have no steady times: their spikes were shared out as they ran. */
static bool has_steady_times(const Observations *seen)
{
    return seen->steady.count == seen->rounds.count;
}

static size_t layouts_of(const Observations *seen)
{
    return seen->layouts > 1 ? (size_t)seen->layouts : MOST_LAYOUTS;
}

static Fit fit_steady(const Observations *seen)
{
    return fit_trimmed(has_steady_times(seen) ? seen->steady : seen->rounds);
}

/* A machine's speed can change between one turn and the next, as when a core's other hardware
 * thread wakes. That spoils one part of a round, and the median of the parts' ratios leaves it out.
 */
static Fit fit_matched(const Observations *seen)
{
    size_t count = seen->rounds.count;
    if (!has_steady_times(seen) || seen->parts.count != count * ROUND_PARTS)
        return fit_steady(seen);
    g_autofree double *matched = g_new(double, count);
    for (size_t round = 0; round < count; round++) {
        double ratios[ROUND_PARTS];
        size_t parts = 0;
        while (parts < ROUND_PARTS &&
               !isnan(ratios[parts] = log_ratio_at(seen->parts, round * ROUND_PARTS + parts)))
            parts++;
        matched[round] = seen->steady.baseline[round] * exp(gsl_stats_median(ratios, 1, parts));
        matched[round] = parts ? matched[round] : seen->steady.variant[round];
    }
    return fit_trimmed((PairedSamples){matched, seen->steady.baseline, count});
}

/* Where many rounds are about as slow, one may be so twice by chance. */
static bool is_rare(const Oddity *odd, size_t count, double gap, double limit)
{
    size_t alike = 0;
    for (size_t round = 0; round < count; round++)
        alike += fabs(odd[round].gap) > limit && odd[round].gap / gap > 0.5;
    return alike <= MAX(1U, count / ROUNDS_PER_FREAK);
}

Oddity *odd_rounds(const Observations *seen)
{
    size_t count = seen->rounds.count;
    Oddity *odd = g_new0(Oddity, count);
    g_auto(Fit) usual = fit_steady(seen);
    double limit = fmax(SLOW_ROUND, SLOW_SCATTERS * gsl_stats_sd(usual.influences, 1, count));
    for (size_t round = 0; round < count; round++)
        odd[round].gap = log_ratio_at(seen->steady, round) - usual.log_ratio;
    for (size_t round = 0; round < count; round++) {
        double gap = odd[round].gap;
        if (!(fabs(gap) > limit))
            continue;
        /* If any part was as usual, it was the machine, and not the process or its layout. */
        odd[round].is_slow = true;
        for (size_t part = round * ROUND_PARTS; part < (round + 1) * ROUND_PARTS; part++)
            odd[round].is_slow &=
                !((log_ratio_at(seen->parts, part) - usual.log_ratio) / gap < 0.5);
        double again = log_ratio_at(seen->retries, round) - usual.log_ratio;
        if (isnan(again) && round >= layouts_of(seen))
            again = odd[round - layouts_of(seen)].gap;
        odd[round].is_freak = again / gap > 0.5 && is_rare(odd, count, gap, limit);
    }
    return odd;
}

static Fit fit_sums_less_freaks(const Observations *seen)
{
    size_t count = seen->rounds.count;
    g_autofree double *variant = g_memdup2(seen->rounds.variant, count * sizeof(double));
    g_autofree double *baseline = g_memdup2(seen->rounds.baseline, count * sizeof(double));
    g_autofree Oddity *odd = odd_rounds(seen);
    for (size_t round = 0; round < count; round++)
        if (odd[round].is_freak)
            (odd[round].gap > 0 ? variant : baseline)[round] /= exp(fabs(odd[round].gap));
    return fit_sums((PairedSamples){variant, baseline, count});
}

/* Exchanges the two unless luck explains the gap between them. */
static void prefer_if_it_differs(Fit *chosen, Fit *plainer, bool may_test, double largest_luck)
{
    double luck = may_test ? LUCKY_ERRORS * fits_gap_error(chosen, plainer) : INFINITY;
    if (fabs(plainer->log_ratio - chosen->log_ratio) > fmin(luck, largest_luck)) {
        Fit steadier = *chosen;
        *chosen = *plainer;
        *plainer = steadier;
    }
}

typedef struct {
    Fit fit;
    double steady, steady_error;
    double typical; /* the trimmed mean of the rounds as they were seen */
    double sums;    /* less freak layouts */
    double scatter; /* of one old round's steady ratio */
} Paired;

/* A program's runs alone have no turns beside them to show the machine's drift. They are as
 * unsteady as the baseline is from round to round, and there are two of them. */
static double drift_between_runs(const Observations *seen)
{
    const PairedSamples *rounds = &seen->rounds;
    return seen->aged_steady.count ? 0
                                   : M_SQRT2 * gsl_stats_sd(rounds->baseline, 1, rounds->count) /
                                         gsl_stats_mean(rounds->baseline, 1, rounds->count);
}

static Paired fit_paired(const Observations *seen)
{
    Paired paired = {fit_matched(seen)};
    g_auto(Fit) steady = fit_steady(seen);
    g_auto(Fit) typical = fit_trimmed(seen->rounds);
    g_auto(Fit) sums = fit_sums_less_freaks(seen);
    paired.scatter =
        hypot(gsl_stats_sd(steady.influences, 1, steady.count), drift_between_runs(seen));
    prefer_if_it_differs(&paired.fit, &steady, true, LARGEST_LUCK);
    paired.steady = paired.fit.log_ratio;
    paired.steady_error = fits_mean(&paired.fit, 1, layouts_of(seen), false).standard_error;
    paired.typical = typical.log_ratio;
    paired.sums = sums.log_ratio;
    prefer_if_it_differs(&paired.fit, &typical, has_steady_times(seen), LARGEST_LUCK);
    prefer_if_it_differs(&paired.fit, &sums, has_steady_times(seen), LARGEST_LUCK);
    return paired;
}

/* Three readings of an old round. The first is as it was seen. */
typedef double (*Reading)(const Observations *seen, size_t round);

static double read_raw(const Observations *seen, size_t round)
{
    return log_ratio_at(seen->alone, round);
}

/* The machine's speed changes from one stretch to the next. It shows in their steady times, as the
 * gap to the turns that the same processes then took. A wider gap than the machine's speed can make
 * comes from those turns: for a far faster row they are too short to refill its cache. */
static double read_less_drift(const Observations *seen, size_t round)
{
    double drift = log_ratio_at(seen->alone_steady, round) - log_ratio_at(seen->aged_steady, round);
    return read_raw(seen, round) - (fabs(drift) < LARGEST_DRIFT ? drift : 0);
}

/* This one has neither the machine's drift in it, nor a layout's luck. */
static double read_spikes(const Observations *seen, size_t round)
{
    return read_raw(seen, round) - log_ratio_at(seen->alone_steady, round);
}

/* The first old round only raises a doubt: to count it too would be to pick the unlucky ones. */
static Fit fit_old_rounds(const Observations *seen, Reading reading)
{
    g_autofree double *ratios = g_new(double, seen->alone.count);
    g_autofree double *ones = g_new(double, seen->alone.count);
    size_t count = 0;
    for (size_t round = 1; round < seen->alone.count; round++) {
        ones[count] = 1;
        ratios[count] = exp(reading(seen, round));
        if (!isnan(ratios[count]))
            count++;
    }
    if (count < 2)
        return (Fit){count ? log(ratios[0]) : reading(seen, 0), .count = count};
    return fit_trimmed((PairedSamples){ratios, ones, count});
}

/* Whether either side runs without spikes, so that those of the other are its own. */
static bool workload_is_even(const Observations *seen)
{
    if (!seen->aged_steady.count || !has_steady_times(seen))
        return false;
    size_t count = seen->steady.count;
    g_auto(Fit) baseline =
        fit_trimmed((PairedSamples){seen->rounds.baseline, seen->steady.baseline, count});
    g_auto(Fit) variant =
        fit_trimmed((PairedSamples){seen->rounds.variant, seen->steady.variant, count});
    return fmin(baseline.log_ratio, variant.log_ratio) < EVEN_SPIKES;
}

/* How far two readings agree in lying from `reference`. Their noises differ, and a cost is in both.
 */
static double shared_gap(double one, double other, double reference)
{
    return fabs(reference - CLAMP(reference, fmin(one, other), fmax(one, other)));
}

typedef struct {
    Fit fit;
    double reach;  /* a figure that leaves out less, and that luck may or may not explain */
    double luck;   /* how far from the short rounds it may fall by chance */
    bool is_split; /* its readings disagree, and are too few to choose between */
} Alone;

static Alone fit_alone(const Observations *seen, const Paired *paired)
{
    Alone alone = {fit_old_rounds(seen, read_less_drift)};
    double error = paired->scatter / sqrt((double)MAX(1, alone.fit.count));
    alone.luck = fmax(LARGEST_LUCK, 2 * error);
    /* Drift goes either way. A gap that keeps its sign is not the machine's. */
    g_auto(Fit) raw = fit_old_rounds(seen, read_raw);
    alone.reach = raw.log_ratio;
    prefer_if_it_differs(&alone.fit, &raw, raw.count > 1, INFINITY);

    if (!workload_is_even(seen))
        return alone;

    /* Unless old processes are steadily slower or faster, their spikes alone tell the difference.
     */
    Fit spikes = fit_old_rounds(seen, read_spikes);
    spikes.log_ratio += paired->steady;
    spikes.further_error = paired->steady_error;
    double gap = shared_gap(alone.fit.log_ratio, alone.reach, spikes.log_ratio);
    if (gap > fmax(LARGEST_LUCK, LUCKY_ERRORS * error)) {
        alone.is_split =
            spikes.count < FEWEST_OLD_ROUNDS && gap > ALONE_SHARE * fabs(spikes.log_ratio);
        fit_clear(&spikes);
        return alone;
    }
    /* A stall on a timer comes due while the others run, so turns may have too many spikes. */
    bool has_spikes = fabs(paired->fit.log_ratio - paired->steady) > LARGEST_LUCK;
    fit_clear(&alone.fit);
    return (Alone){spikes, spikes.log_ratio, LARGEST_LUCK / (has_spikes ? 2 : 1)};
}

/* A few old processes are unlikely to meet a cost that few processes have, so they are held
 * against the typical round as well. */
static AloneFinding judge_alone(const Paired *paired, const Alone *alone)
{
    const Fit *fit = &alone->fit;
    double gap = fmin(shared_gap(fit->log_ratio, alone->reach, paired->typical),
                      shared_gap(fit->log_ratio, alone->reach, paired->fit.log_ratio));
    if (!(gap > fmax(alone->luck, ALONE_SHARE * fabs(fit->log_ratio))))
        return alone->is_split ? ALONE_IN_DOUBT : ALONE_AGREES;
    bool is_sure = fit->count >= FEWEST_OLD_ROUNDS &&
                   estimate_interval(fits_mean(fit, 1, MOST_LAYOUTS, false), 0.999).high <
                       exp(fit->log_ratio + gap);
    return is_sure || fit->count >= ENOUGH_OLD_ROUNDS ? ALONE_DIFFERS : ALONE_IN_DOUBT;
}

typedef struct {
    Fit fit;
    AloneFinding finding;
    double doubt; /* how far its interval must reach, to hold the figure that leaves out less */
} Corrected;

static Corrected correct(const Observations *seen)
{
    Paired paired = fit_paired(seen);
    Alone alone = fit_alone(seen, &paired);
    AloneFinding finding = judge_alone(&paired, &alone);
    fit_clear(finding == ALONE_DIFFERS ? &paired.fit : &alone.fit);
    Fit fit = finding == ALONE_DIFFERS ? alone.fit : paired.fit;
    double reach[] = {[ALONE_AGREES] = paired.sums,
                      [ALONE_IN_DOUBT] = alone.fit.log_ratio,
                      [ALONE_DIFFERS] = alone.reach};
    return (Corrected){fit, finding, has_steady_times(seen) ? reach[finding] - fit.log_ratio : 0};
}

AloneFinding hold_against_alone(const Observations *seen)
{
    Corrected corrected =
        seen->rounds.count < 2 ? (Corrected){.finding = ALONE_AGREES} : correct(seen);
    fit_clear(&corrected.fit);
    return corrected.finding;
}

Estimate corrected_ratio(const Observations *workloads, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (workloads[i].rounds.count < 2)
            return no_estimate();
    g_autofree Fit *fits = g_new(Fit, count);
    double sums = 0;
    double doubt = 0;
    for (size_t i = 0; i < count; i++) {
        g_auto(Fit) plain = fit_sums(workloads[i].rounds);
        Corrected corrected = correct(&workloads[i]);
        fits[i] = corrected.fit;
        doubt += corrected.doubt;
        sums += plain.log_ratio;
    }
    Estimate estimate = fits_mean(fits, count, layouts_of(workloads), !has_steady_times(workloads));
    estimate.set_aside = sums / (double)count - estimate.log_ratio;
    estimate.doubt = doubt / (double)count;
    estimate.looks = count == 1 ? workloads->looks : 0; /* nobody waited for a mean to settle */
    for (size_t i = 0; i < count; i++)
        fit_clear(&fits[i]);
    return estimate;
}
