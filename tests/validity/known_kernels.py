"""Kernels from statistics, geostatistics, astronomy and machine learning, with what the literature says of them.

An entry is a formula, in which h stands for |s - t|; then, after `;`, the interval if it is not [0, 1], and what
is assumed of the parameters.
"""

import re
from typing import NamedTuple


class Case(NamedTuple):
    formula: str
    on: str
    assume: str


def cases(listing):
    parsed = []
    for line in listing.strip().splitlines():
        formula, on, assume = [*map(str.strip, line.split(";")), "", ""][:3]
        parsed.append(Case(re.sub(r"\bh\b", "abs(s-t)", formula), on or "0:1", assume))
    return parsed


ANALYTIC = cases("""
1/(1+h^2)
1/sqrt(1+4*h^2)
exp(-h^2/2)*exp(-2*sin(pi*h/3)^2)
exp(-3*h^2)*(cos(2*pi*(s-t))+1/2)
sinc(3*(s-t))^2
2*(1-cos(s-t))/(s-t)^2
2*besselj(1,4*(s-t))/(4*(s-t))
3*(sin(h)-h*cos(h))/h^3
1/cosh(2*(s-t))^2
1/(cosh(s-t)+1/2)
(s-t)/sinh(s-t)
tanh(s-t)/(s-t)
atan(2*(s-t))/(s-t)
erf(s-t)/(s-t)
log(1+h^2)/h^2
(1-exp(-h^2))/h^2
Si(s-t)/(s-t)
exp(-sqrt(1+h^2))
(1-h^2)/(1+h^2)^2
(1-3*h^2)/(1+h^2)^3
3/(5-4*cos(2*(s-t)))
exp(cos(s-t))
exp(-(5*s^2+5*t^2-8*s*t)/6)
exp(s*t)
exp(s*t)-1-s*t
(1+s*t)^3
1/(1-s*t/2)^2
1-sqrt(1-s*t/2)
sinh(s*t)+cosh(s*t)
tan(s*t)
atanh(s*t/2)
besseli(0,2*s*t)
2/pi*asin(2*(1+3*s*t)/sqrt((3+6*s^2)*(3+6*t^2)))
sqrt(2*exp(s)*exp(t)/(exp(2*s)+exp(2*t)))*exp(-(s-t)^2/(exp(2*s)+exp(2*t)))
(1+s)^(1/4)*(1+t)^(1/4)/sqrt((2+s+t)/2)*(1+2*(s-t)^2/(2+s+t))^(-2)
(2/(2+s+t))^(3/2)
log((s+t+2)/(s+t+1))
(1-exp(-(s+t+1)))/(s+t+1)
exp(-sqrt(1+s+t))
beta(s+t+1,1/2)
1/cos((s+t)/2)
cosh(s+t)
exp(-(s^2-t^2)^2)
exp(-(log(1+s)-log(1+t))^2)*cos(log(1+s)-log(1+t))
exp(-h^2)-exp(-s^2-t^2)
exp(-h^2)+exp(-(s+t)^2)
exp(-h^2)-exp(-(s-1/2)^2-(t-1/2)^2)/2
exp(-h^2)-exp(-h^2/2)/2
(3-12*h^2+4*h^4)*exp(-h^2)
exp(-h^2)*(1+h^4/10)
exp(-h^2)*(1-h^6/5000)
s*t*exp(-h^2)+1+s*t
log(1+s^2)+log(1+t^2)-log(1+h^2)
sqrt(1+s^2)+sqrt(1+t^2)-sqrt(1+h^2)-1
hyp1f1(1/2,2,-h^2)
hyp2f1(1,1/2,2,-h^2)
cos(s)*cos(t)+sin(s)*sin(t)+cos(2*s-2*t)/4
exp(-s^2+2*s*t-t^2)
1/(1+s^2-2*s*t+t^2)
2/(exp(s-t)+exp(t-s))
2^(-h^2)
sqrt((2-s)*(2-t))
1+sqrt(s*t); -9:-1
sin(5*(s-t)/2)/sin((s-t)/2)
(sin(3*(s-t))-sin(s-t))/(2*(s-t))
(1-cos(s-t)/2)/(5/4-cos(s-t))
(exp(cos(2*pi*(s-t)))-besseli(0,1))/(exp(1)-besseli(0,1))
1/((1+h^2)*(4+h^2))
gamma(1+s+t)
sinh(s+t+1)/(s+t+1)
sqrt(pi)/2*(s*erf(s)+t*erf(t)-(s-t)*erf(s-t))+(exp(-s^2)+exp(-t^2)-exp(-h^2)-1)/2
2/pi*asin(exp(-h^2))
besselk(0,sqrt(1+h^2))
besselk(1,sqrt(1+h^2))/sqrt(1+h^2)
""")
ROUGH = cases("""
(s^(6/5)+t^(6/5)-h^(6/5))/2; 1:2
(abs(s)^(2/3)+abs(t)^(2/3)-h^(2/3))/2; -1:1
s^(1/2)+t^(1/2)-((s+t)^(1/2)+h^(1/2))/2
s^(7/5)+t^(7/5)-((s+t)^(7/5)+h^(7/5))/2; 1:3
(s+t)^(3/2)-h^(3/2)
(s^(3/2)+t^(3/2))^(1/2)-h^(3/4)
s^(1/2)+t^(1/2)-(s+t)^(1/2)
(s+t)^(3/2)-s^(3/2)-t^(3/2)
(s^(3/2)+t^(3/2)-h^(3/2))/2+(s^(1/2)+t^(1/2)-h^(1/2))/2+s*t+1
(s^(3/2)+t^(3/2)-h^(3/2))/2*exp(-h)
(s^(3/2)+t^(3/2)-h^(3/2))/2-(s^(3/2)+1-(1-s)^(3/2))*(t^(3/2)+1-(1-t)^(3/2))/4
(abs(s-t+1)^(3/2)+abs(s-t-1)^(3/2)-2*h^(3/2))/2; 0:3
(abs(s-t+1)^(1/2)+abs(s-t-1)^(1/2)-2*h^(1/2))/2
exp(-3*(s+t)/4)*(exp(3*s/2)+exp(3*t/2)-abs(exp(s)-exp(t))^(3/2))/2
exp(-h^(1/2))
exp(-(h/2)^(19/10))*cos(3*h)
(1+h^(3/2))^(-2/3)
1-(h^(3/2)/(1+h^(3/2)))^(1/2)
2-h^(3/2)
1-h^(1/2)
2*h^2*besselk(2,2*h)
2^(2/3)/gamma(1/3)*h^(1/3)*besselk(1/3,h)
h*besselk(1,h)*cos(s-t)+exp(-h^2)
exp(-abs(sin(pi*(s-t)))^(3/2))
exp(-h^(1/2))+min(s,t)
erfc(sqrt(h))
expint(2,h)
exp(-h^2)+Piecewise((1/10,Eq(s,t)),(0,True))
(s*t^(5/2)+t*s^(5/2))*7/2-s^(7/2)-t^(7/2)+h^(7/2)
(1-h/2)^(5/2)
((1+s)^(3/2)+(1+t)^(3/2)-h^(3/2))/2
cosh(3*h/4)-2^(1/2)*sinh(h/2)^(3/2)
exp(-h^(1/2)-h^(3/2))
matern(nu=2)+matern(nu=1/4)*brownian+nugget
min(s,t)^(5/4)*max(s,t)^(1/4)*hyp2f1(-1/4,1,9/4,min(s,t)/max(s,t)); 1/10:1
""")
KINKED = cases("""
(min(s,t)-s*t)/sqrt(s*(1-s)*t*(1-t)); 1/10:9/10
sqrt(min(s,t)*(1-max(s,t))/(max(s,t)*(1-min(s,t)))); 1/10:9/10
(min(s,t)-s*t)/sqrt((s-s^2)*(t-t^2)); 1/10:9/10
min(-s,-t); -2:-1
(abs(s)+abs(t)-h)/2; -1:1
(s+t-h)/2
min(s,t)/max(s,t); 1:2
sinh(min(s,t))*sinh(1-max(s,t))
(s-1/2)*(t-1/2)*min(s,t)
min(s^2,t^2); -1:1
min(s,t)^2*max(s,t)
1-h; 0:2
max(0,1-h/(3/10))
Piecewise((1-3*h+4*h^3,h<1/2),(0,True))
max(0,1-2*h)^4*(1+8*h)
max(0,1-h)^6*(3+18*h+35*h^2); 0:3
1-15*h/8+5*h^3/4-3*h^5/8
max(0,1-2*h)^2+max(0,1-3*h)
(1+sqrt(7)*h+14*h^2/5+7*sqrt(7)*h^3/15)*exp(-sqrt(7)*h)
exp(-h)*(cosh(h/2)+2*sinh(h/2))
exp(-h)-exp(-2*h)/2
(1-h)*exp(-h)
exp(-h/2)*(1+cos(6*h))
exp(-h)*(cos(2*h)+sin(2*h)/4)
exp(-2*abs(sin(pi*(s-t))))
(1+abs(sin(s)-sin(t)))*exp(-abs(sin(s)-sin(t))); 0:4
(1+abs(s^2-t^2))*exp(-abs(s^2-t^2))
sqrt(2*(1+s)*(1+t)/((1+s)^2+(1+t)^2))*exp(-h/sqrt((1+s)^2+(1+t)^2))
(1-exp(-h))/h
log((1+s+t)/(1+h))
log(3/(1+h))
1-2/pi*atan(h)
2*min(s,t)-exp(-h)+exp(-s)+exp(-t)-1
min(s,t)^3*(10*max(s,t)^2-5*s*t+min(s,t)^2)/120
min(s,t)^2*(3*max(s,t)-min(s,t))/6-s^2*t^2/4
min(s,t)^2*(3*max(s,t)-min(s,t))/6; 1:2
1+(s-1/2)*(t-1/2)+(h^2-h+1/6)/2
1/30-h^2+2*h^3-h^4
min(s,t)-s*t-3*s*t*(1-s)*(1-t)
exp(-h)+exp(-s-t)
1-acos((1+s*t)/sqrt((1+s^2)*(1+t^2)))/pi
min(s,t)^2*max(s,t)/2-min(s,t)^3/6-s^2*t^2/4+exp(-h^2)
s^2*t^2*(1-h/2)^4*(1+2*h)
s*t*(1-5*h^2/3+5*h^3/8+h^4/2-h^5/4)
sqrt((1+s^2)*(1+t^2))*(sin(abs(atan(s)-atan(t)))+(pi-abs(atan(s)-atan(t)))*cos(atan(s)-atan(t)))
Piecewise((1,(s>=1/4)&(t>=1/4)),(0,True))
abs(s-1/2)*abs(t-1/2)+max(0,s-1/3)*max(0,t-1/3)
Heaviside(s-1/2)*Heaviside(t-1/2)*min(s,t)
windowed_brownian
legendre
""")
FAMILIES = cases("""
exp(-h/l); 0:1; l>0
c*exp(-a*h^p); 0:1; c>=0, a>0, 0<p<=2
exp(-(h/l)^p); 0:1; l>0, 0<p<=2
(1+(h/l)^a)^(-b/a); 0:1; l>0, 0<a<=2, b>0
(1+h^2/(2*a*l^2))^(-a); 0:1; a>0, l>0
v^2*exp(-2*sin(pi*(s-t)/p)^2/l^2); 0:1; v, p>0, l>0
(1+sqrt(5)*h/l+5*h^2/(3*l^2))*exp(-sqrt(5)*h/l); 0:b; l>0, b>0
2^(1-n)/gamma(n)*(sqrt(2*n)*h/l)^n*besselk(n,sqrt(2*n)*h/l); 0:1; n>0, l>0
exp(-a*h)*cos(w*h); 0:1; a>0, w>0
exp(-a*h)*(cos(w*h)+a/w*sin(w*h)); 0:1; a>0, w>0
exp(-h)+c*exp(-2*h); 0:1; c>=-1/2
(1+c*h)*exp(-h); 0:1; -1<=c<=1
(abs(s)^(2*H)+abs(t)^(2*H)-h^(2*H))/2; 0:1; 0<H<1
s^(2*H)+t^(2*H)-((s+t)^(2*H)+h^(2*H))/2; 0:1; 0<H<1
(s^(2*H)+t^(2*H))^K-h^(2*H*K); 0:1; 0<H<1, 0<K<=1
max(0,1-h/w); 0:1; w>0
max(0,1-h/w)^4*(1+4*h/w); 0:1; w>0
Piecewise((1-3*h/(2*w)+h^3/(2*w^3),h<w),(0,True)); 0:1; w>0
1-c*h; 0:1; 0<=c<=2
min(s,t)-c*s*t; 0:1; 0<=c<=1
min(s,t)-s*t/b; 0:b; b>0
min(s,t)^p*max(s,t)^q; 0:1; 0<q<p
v*(exp(-a*h)-exp(-a*(s+t)))/(2*a); 0:1; a>0, v>0
1/(1-s*t/r^2); 0:1; r>1
(1-r^2)/(1-2*r*cos(s-t)+r^2); 0:1; 0<r<1
(c+s*t)^2; 0:1; c>=0
(1-a+s*a)*(1-a+t*a); 0:2; 0<=a<=1
besselj(0,w*(s-t)); 0:1; w>0
asin((a+b*s*t)/sqrt((1+a+b*s^2)*(1+a+b*t^2))); 0:1; a>0, b>0
(1-(s-t)^2/l^2)*exp(-(s-t)^2/(2*l^2)); 0:1; l>0
min(s,t)+c*s^2*t^2; 0:1; c>=0
""")
NOT_COVARIANCES = cases("""
exp(-h^2)*(1-h^4/1000)
exp(-h^2)-exp(-(11/10)*h^2)/100
(1+1.7321*h)*exp(-sqrt(3)*h)
(1+(1+10^(-30))*h)*exp(-h)
exp(-h^3)
exp(-h^(2.01))
exp(-h^4/100)
tanh(1+s*t)
1/(1+h^4)
min(s,t)*max(s,t)^(1+10^(-20))
1-h; 0:2+10^(-25)
max(0,1-h^2); 0:2
max(0,1-h)^2*(1+2*h); 0:3
exp(-h)-(1/2+10^(-12))*exp(-2*h)
exp(-h)*(cos(3*h)+0.334*sin(3*h))
(1+h+0.3334*h^2)*exp(-h)
min(s,t)-(1+10^(-15))*s*t
s^(5/2)+t^(5/2)-h^(5/2)
log(1+s*t)
atan(s*t)
sin(s*t)
sqrt(1+s*t)
1/(cosh(s-t)+2)
exp(-h^2)*(1+h^2/2)
cos(s-t)-10^(-40)*cos(2*s-2*t)
exp(-(s-t)^2/(1/100+s^4+t^4))
s+t
Piecewise((1,h<1/4),(0,True))
min(s,t)-10^(-9); 0:1
exp(-h^2)-Piecewise((10^(-20),Eq(s,t)),(0,True))
""")
