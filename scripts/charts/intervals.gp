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
