eval begin_with_key
set xlabel 'peak resident memory ('.unit.')'
set ylabel time_unit
set xrange [-largest / 40.0 : largest * 1.08]
set yrange [0:*]
set offsets 0, 0, graph 0.05, 0
set grid xtics ytics linestyle 100
style(i) = int(word(styles, i + 1))
plot data index series every ::1 using 1:2 smooth unique with steps linecolor rgb '#888888' linewidth 1.5, \
    data index series every ::1 using 1:2 with points title 'Pareto front' linecolor rgb '#888888' pointtype 6 pointsize 2, \
    for [i = 0 : series - 1] data index i using 1:2:3:4 with yerrorbars \
    title columnhead(1) linecolor rgb colour(style(i)) pointtype shape(style(i)) pointsize 0.9
