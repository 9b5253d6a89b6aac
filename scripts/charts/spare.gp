eval begin_with_key
set xlabel 'spare slots (% of those allocated)'
set ylabel 'time over the baseline’s'
set format y '%g×'
set xrange [0:*]
set offsets 0, graph 0.03, graph 0.05, graph 0.05
set grid xtics ytics linestyle 100
set arrow from graph 0, first 1 to graph 1, first 1 nohead linecolor rgb '#444444' dashtype 2
plot for [i = 0 : series - 1] data index i every ::2 using 1:2 with points \
    linecolor rgb colour(i) pointtype shape(i) pointsize 0.4, \
    for [i = 0 : series - 1] data index i using 1:2:3:4 with yerrorbars \
    title columnhead(1) linecolor rgb colour(i) pointtype shape(i) pointsize 1.3
