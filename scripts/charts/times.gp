left = 30 + letter * label_width
width = left + 560
height = 130 + 24 * rows
eval begin
set lmargin at screen left / width
set xrange [0:*]
set yrange [rows + 0.6 : 0.4]
set xlabel 'nanoseconds an op'
set grid xtics ytics linestyle 100
plot data using 3:1:4:5:ytic(2) with xerrorbars pointtype 7 pointsize 0.6 linewidth 1.6 linecolor rgb colour(0)
