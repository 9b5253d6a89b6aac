name = '4-jemalloc.1-tuple-churn.memory'
heading = 'Resident memory over time: tuple-churn'
subheading = 'Above the worker’s start. The last point is after everything is dropped.'
cycles = 4
unit = 'KiB'
largest = 1
series = 2
label_width = 14
styles = '0 1 '

# Redraw with `gnuplot NAME.gp`, or as PNG with `gnuplot -e png=1 NAME.gp`.
data = name.'.tsv'
set encoding utf8
set datafile separator tab
set datafile commentschars ''

# Okabe and Ito's palette, which colour-blind readers can tell apart. Shapes differ as well.
colour(i) = word('#0072B2 #D55E00 #009E73 #CC79A7 #E69F00 #56B4E9 #000000 #999999', 1 + int(i) % 8)
shape(i) = int(word('7 5 9 13 11 6 4', 1 + int(i) % 7))
dash(i) = 1 + int(i) % 5

larger(a, b) = a > b ? a : b
smaller(a, b) = a < b ? a : b
letter = 7.4  # pixels, about
least_width = larger(60 + 9 * strlen(heading), 60 + 6.4 * strlen(subheading))

# Each template sets `width` and `height` in pixels, and then evaluates this.
begin = "width = int(larger(width, least_width)); height = int(height); \
    if (exists('png')) { set terminal pngcairo size width, height noenhanced font 'Arial,12' fontscale 0.75 background 'white'; set output name.'.png' } \
    else { set terminal svg size width, height noenhanced font 'Arial,12' background 'white'; if (!exists('to_stdout')) { set output name.'.svg' } }; \
    set label 1 heading at screen 14.0 / width, 1 - 20.0 / height font 'Arial Bold,15'; \
    set label 2 subheading at screen 14.0 / width, 1 - 42.0 / height textcolor rgb '#555555'; \
    set tmargin at screen 1 - 66.0 / height"

set border 3 linecolor rgb '#888888'
set tics nomirror out scale 0.5 textcolor rgb '#222222'
set style line 100 linecolor rgb '#e2e2e2' linewidth 1
set key Left reverse samplen 2 noautotitle

# For charts with a key at the right: `series` entries of up to `label_width` letters.
begin_with_key = "key_width = 80 + letter * label_width; width = 640 + key_width; \
    height = larger(420, 110 + 19 * series); eval begin; \
    set rmargin at screen 1 - key_width / width; \
    set key at screen 1 - (key_width - 10) / width, screen 1 - 66.0 / height left top maxcols 1"

eval begin_with_key
set xlabel 'cycles of the workload'
set ylabel 'resident memory ('.unit.')'
set xrange [0 : cycles * 1.15]
set yrange [0 : largest * 1.08]
set xtics 0, 1, cycles
set xtics add ('dropped' cycles * 1.125)
set grid xtics ytics linestyle 100
style(i) = int(word(styles, i + 1))
plot for [i = 0 : series - 1] data index i using 1:2 with linespoints title columnhead(1) \
    linecolor rgb colour(style(i)) linewidth 1.6 dashtype dash(style(i)) pointtype shape(style(i)) pointsize 0.6 pointinterval 13
