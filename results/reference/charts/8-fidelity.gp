name = '8-fidelity'
heading = 'How close is the model to the real interpreter?'
subheading = 'Time relative to cpython, with 95% intervals. Lower is faster.'
rows = 10
label_width = 22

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

left = 30 + letter * label_width
width = left + 600
height = 130 + 24 * rows
eval begin
set lmargin at screen left / width
set rmargin at screen 1 - 130.0 / width

stats data using 4:5 nooutput
low = smaller(STATS_min_x, 0.99)
high = larger(STATS_max_y, 1.01)
if (high / low > 5) { set logscale x 2; set xrange [low / 1.1 : high * 1.1] } \
else { set xrange [low - (high - low) / 20 : high + (high - low) / 20] }
set yrange [rows + 0.6 : 0.4]
set format x '%g×'
set xlabel 'time over the baseline’s'
set grid xtics ytics linestyle 100
set ytics scale 0
set y2range [rows + 0.6 : 0.4]
set y2tics scale 0
set arrow from 1, graph 0 to 1, graph 1 nohead linecolor rgb '#444444' dashtype 2

ink(verdict) = verdict eq 'faster' ? 0x0072B2 : verdict eq 'slower' ? 0xD55E00 : 0x777777
plot data using 3:1:4:5:(ink(strcol(6))):ytic(2):y2tic(sprintf('%.3f %s', $3, strcol(6))) \
    with xerrorbars pointtype 7 pointsize 0.6 linewidth 1.6 linecolor rgb variable
