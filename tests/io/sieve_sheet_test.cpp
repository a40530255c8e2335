// Sieve analyses as laboratories write them.
#include "sim/io/tables/sieve_sheet.hpp"

#include <gmock/gmock.h>

#include "tests/support/scenes.hpp"

namespace talus {
namespace {

// Each opening in mm, and the percentage that passes it.
std::vector<double> curve_in(const std::string& text) {
    const Folder folder;
    const NumberTable table = read_sieve_sheet(folder.write("sheet.csv", text));
    std::vector<double> curve;
    for (const auto& row : table.rows)
        curve.insert(curve.end(), {1000 * row.values[0], 100 * row.values[1] / table.rows.back().values[1]});
    return curve;
}

TEST(SieveSheet, EveryLayoutGivesWhatPassesEachSieveWithThePan) {
    for (const char* text : {
             "Size (mm),Passing (%)\n9.5,100\n4.75,60\n2,25\n0.6,5\n",
             "Size (mm),Empty sieve (g),Soil retained "
             "(g)\n9.5,520,0\n4.75,505,400\n2,480,350\n0.6,440,200\nPan,300,50\n",
             "Sieve,Opening (mm),Mass retained (g),Percent passing\n3/8 in,9.5,0,100\nNo. 4,4.75,400,60\nNo. "
             "10,2,350,25\n"
             "No. 30,0.6,200,5\nPan,,50,0\nTotal,,1000,\n",
             "Sample,B-7\nDry mass (g),1000\n\nSieve "
             "No.,Diameter,\"Mass\nretained\"\n,mm,g\n3/8\",9.5,-\n#4,4.75,400\n#10,2,350\n"
             "#30,0.6,200\nPAN,-,50\n,,1000\nD50,3.7\nTested by A. B.\n",
             "Opening (mm),Sieve mass (g),Sieve + soil retained "
             "(g)\n9.5,500,500\n4.75,510,910\n2,400,750\n0.6,300,500\nPan,250,300\n",
             "Sieve size,Retained\n9.5 mm,0%\n4.75 mm,40%\n2.00 mm,35%\n600 µm,20%\n",
             "size_um;retained_g\n9500;0\n4750;40,0\n2000;35\n600;20\nSum;100\n",
             "Aperture [mm]\tCumulative % retained\n9.5\t0\n4.75\t40\n2\t75\n0.6\t95\n",
             "mm,Cum. retained (g)\nPan,200\n0.6,190\n2,150\n4.75,80\n9.5,0\n",
             "Size (in),Size (mm),Retained (g),Retained "
             "(%)\n3/8,9.5,,\n0.187,4.75,80,40\n0.0787,2,70,35\n,0.6,40,20\n,<0.6,10,5\n",
             "d (mm),% passing,Lower limit (%),Upper limit "
             "(%)\n9.5,100,100,100\n4.75,60,50,70\n2,25,20,40\n0.6,5,0,10\n",
             "Sieve size,% retained\n9.5 mm (3/8 in),0\nNo. 4 (4.75 mm),40\n#10 (2 mm),35\n#30 (600 µm),20\nPan,5\n",
             "Name,Size （mm）,Retained\n<9.5,9.5,0\nb,4.75,8\nc,2,7\nd,0.6,4\nPan,0.001,1\nTotal,16.851,20\n",
             "size mm,fraction finer\n9.5,1\n4.75,0.6\n2,0.25\n0.6,0.05\n",
             "0.0095 20\n0.00475 12\n0.002 5\n0.0006 1\npan 0\n",
         }) {
        const auto check = [&] {
            EXPECT_THAT(curve_in(text),
                        testing::Pointwise(testing::DoubleNear(1e-9), {0.6, 5., 2., 25., 4.75, 60., 9.5, 100.}))
                << text;
        };
        EXPECT_EQ(refusal_of(check), "accepted") << text;
    }
}

TEST(SieveSheet, MassWithoutASizeAndColumnsInDoubtAreRefused) {
    const std::vector<std::array<std::string, 2>> cases{
        {"Size (mm),Passing (%)\n8,70\n4,20\n2,0\n", ":2: 70% of the mass passes the coarsest sieve; the other 30%"},
        {"mm,passing\n8,97%\n4,20%\n", "97% of the mass"},
        {"mm,passing\n8,70\n4,20\n", "70 passes the coarsest sieve"},
        {"mm,passing (g)\n8,700\n4,200\nTotal,1000\n", "coarsest sieve retains"},
        {"mm,retained (g),passing (g)\n8,300,700\n4,500,200\n", "coarsest sieve retains"},
        {"mm,cumulative retained (%)\n8,10\n4,100\n", "coarsest sieve retains"},
        {"mm,retained (%)\n8,0\n4,60\n2,100\n", "comes to 160%"},
        {"mm,retained (g)\n8,0\n4,60\npan,10\ntotal,100\n", ":5: the column 'retained (g)' comes to 70%"},
        {"mm,retained (g)\n8,0\n4,60\n2,\n1,5\n", ":4: 'retained (g)' is empty"},
        {"mm,A passing %,B passing %\n8,100,100\n4,60,40\n", "two columns could be the mass"},
        {"From (mm),To (mm),retained\n8,16,0\n4,8,5\n", "two columns could be the size"},
        {"Size (mm),Mass (g)\n8,0\n4,60\n2,40\n", "'Mass (g)' does not say"},
        {"Size (mm),Empty sieve (g)\n8,520\n4,480\n", "no column among"},
        {"Sieve No.,Passing (%)\n4,100\n10,60\n", "holds the openings"},
        {"Size (phi),Passing (%)\n1,100\n2,60\n", "unknown unit 'phi'"},
        {"Sizes in mm\nsize,passing\n0.5,100\n0.25,0\n", "speaks of 'mm'"},
        {"0.008,520,0\n0.004,480,400\n", "3 columns of numbers"},
    };
    for (const auto& each : cases)
        EXPECT_THAT(refusal_of([&] { curve_in(each[0]); }), testing::HasSubstr(each[1])) << each[0];
}

}  // namespace
}  // namespace talus
