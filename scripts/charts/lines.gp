eval begin_with_key
if (letter * tick_width * places > 520) { set xtics rotate by 35 right }
stats data using 4:5 nooutput
set xrange [-0.4 : places - 0.6]
set xlabel x_title
set ylabel 'time over the baseline’s'
set format y '%g×'
if (STATS_max_y / STATS_min_x > 5) { set logscale y 2 }
set offsets 0, 0, graph 0.03, graph 0.03
set grid xtics ytics linestyle 100
set arrow from graph 0, first 1 to graph 1, first 1 nohead linecolor rgb '#444444' dashtype 2

# Lines are set a little apart, so that their intervals do not hide each other.
aside(i) = (i - (series - 1) / 2.0) * 0.2 / series
plot data index 0 every ::1 using 1:(1):xtic(2) with dots linecolor rgb '#444444', \
    for [i = 0 : series - 1] data index i using ($1 + aside(i)):3:4:5 with yerrorlines \
    title columnhead(1) linecolor rgb colour(i) pointtype shape(i) pointsize 0.7 linewidth 1.6
