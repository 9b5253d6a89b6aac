name = '5-allocators'
heading = 'Does any allocator beat CPython’s own pool?'
subheading = 'Time relative to alloc=pymalloc, with 95% intervals. Lower is faster.'
rows = 4
columns = 10
label_width = 14
tick_width = 14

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

left = larger(30 + letter * label_width, 0.87 * letter * tick_width - 20)
bottom = 50 + 0.5 * letter * tick_width
width = left + 78 * columns + 110
height = 66 + larger(40 * rows, 120) + bottom
eval begin
set lmargin at screen left / width
set rmargin at screen (left + 78.0 * columns) / width
set bmargin at screen bottom / height

stats data using (abs(log($5))) nooutput
set xrange [-0.5 : columns - 0.5]
set yrange [rows + 0.5 : 0.5]
set xtics rotate by 30 right scale 0
set ytics scale 0
unset border
set label 3 '? marks a verdict of unclear' at screen 14.0 / width, 12.0 / height textcolor rgb '#555555' font 'Arial,10'

reach = smaller(larger(STATS_max, log(1.1)), log(3))
set cbrange [-reach : reach]
set cbtics (sprintf('%.2f×', exp(-reach)) -reach, '1×' 0, sprintf('%.2f×', exp(reach)) reach)
set palette defined (-1 '#4aa3d8', 0 '#ffffff', 1 '#ee8a3e') maxcolors 21
set colorbox user origin screen (left + 78.0 * columns + 16) / width, bottom / height size screen 16.0 / width, (height - 66.0 - bottom) / height
plot data using 1:2:(0.48):(0.47):(log($5)):xtic(3):ytic(4) with boxxyerror fillstyle solid border linecolor rgb '#dddddd' fillcolor palette, \
    data using 1:($2 - 0.15):6 with labels font 'Arial Bold,12', \
    data using 1:($2 + 0.23):7 with labels font 'Arial,10'
